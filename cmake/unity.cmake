# Compiles the sources of a target in a few large units. Parsing the libraries' headers once a unit,
# not once a file, cuts the time of the build and of clang-tidy to a fraction.
#
# A unit is a top-level folder with all below it. Each further argument names the folders of
# another unit, as "data/io" and "report+results" do.
function(compile_in_units target)
  if(NOT SPBENCH_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "^([a-z_]+)/")
      set(unit "${CMAKE_MATCH_1}")
    else()
      set(unit "top")
    endif()
    foreach(joined IN LISTS ARGN)
      string(REPLACE "+" "|" folders "${joined}")
      if(source MATCHES "^(${folders})/")
        string(MAKE_C_IDENTIFIER "${joined}" unit)
      endif()
    endforeach()
    # Clang's analyser follows included sources only in a file with this word in its name.
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP "UnifiedSource_${unit}")
  endforeach()
endfunction()
