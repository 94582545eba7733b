# Writes OUTPUT, a source that holds the commit of the folder ROOT. It runs in every build, and
# touches the file only when the commit has changed.

# `git archive` fills this in, so a release's tarball knows its commit too.
set(commit "$Format:%H$")

# Naming the folder keeps git from finding a repository that merely encloses this one.
set(git git --git-dir=.git)
if(NOT commit MATCHES "^[0-9a-f]+$")
  execute_process(COMMAND ${git} rev-parse --verify HEAD
                  WORKING_DIRECTORY "${ROOT}" OUTPUT_VARIABLE commit ERROR_QUIET)
  execute_process(COMMAND ${git} diff-index --patch HEAD -- CMakeLists.txt cmake include src
                  WORKING_DIRECTORY "${ROOT}" OUTPUT_VARIABLE changes ERROR_QUIET)
endif()
string(SUBSTRING "${commit}" 0 12 commit)
if(changes)
  string(SHA1 hash "${changes}")
  string(SUBSTRING "${hash}" 0 8 hash)
  string(APPEND commit "+${hash}")
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "base/build_facts.hpp"

const std::string_view spbench::build_commit{"@commit@"};
]] @ONLY)
