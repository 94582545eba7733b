# Builds lib/spbench/NAME.so, which the program loads only when it needs it. So the program runs on
# a machine that lacks the module's LIBRARIES.
#
# The module is left out unless each variable in NEEDS is true, as a path that was found is.
# COMPONENT is the part of the installation that it belongs to.
function(add_module name source)
  cmake_parse_arguments(PARSE_ARGV 2 module "" COMPONENT "NEEDS;HEADERS;LIBRARIES")
  set(folder "${PROJECT_BINARY_DIR}/${module_folder}")
  foreach(needed IN LISTS module_NEEDS)
    if(NOT ${needed})
      file(REMOVE "${folder}/${name}.so")
      return()
    endif()
  endforeach()
  add_library(${name}_module MODULE ${source})
  set_target_properties(${name}_module PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${folder}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(${name}_module PRIVATE "${PROJECT_SOURCE_DIR}/include"
                             "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${name}_module SYSTEM PRIVATE ${module_HEADERS})
  target_link_libraries(${name}_module PRIVATE ${module_LIBRARIES})
  add_dependencies(spbench ${name}_module)
  install(TARGETS ${name}_module LIBRARY DESTINATION "${module_folder}" COMPONENT ${module_COMPONENT})
endfunction()
