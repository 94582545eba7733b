# Run as a script. Writes OUTPUT, which defines embedded_files() with the text of FILES, a list of
# paths under ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" text)
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <map>

#include \"base/embedded.hpp\"

const std::map<std::string_view, std::string_view>& spbench::embedded_files() {
  static const std::map<std::string_view, std::string_view> files{
${entries}  };
  return files;
}
")
