# Compiles each folder's sources as one unit. Parsing the libraries' headers once a folder, not once
# a file, cuts the time of the build and of clang-tidy to less than half.
function(compile_by_folder target)
  if(NOT SPBENCH_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    # Clang's analyser follows included sources only in a file with this word in its name.
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP "UnifiedSource_${folder}")
  endforeach()
endfunction()
