# The one part that links Cairo, which brings a dozen more libraries that no other command needs.
find_path(CAIRO_HEADERS cairo-pdf.h PATH_SUFFIXES cairo)
find_library(CAIRO_LIBRARY cairo)
if(NOT CAIRO_HEADERS OR NOT CAIRO_LIBRARY)
  file(REMOVE "${PROJECT_BINARY_DIR}/${module_folder}/pdf.so")
  return()
endif()
add_library(pdf_module MODULE pdf.cpp)
set_target_properties(pdf_module PROPERTIES
  PREFIX "" OUTPUT_NAME pdf LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${module_folder}"
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(pdf_module PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(pdf_module SYSTEM PRIVATE "${CAIRO_HEADERS}")
target_link_libraries(pdf_module PRIVATE "${CAIRO_LIBRARY}")
add_dependencies(spbench pdf_module)
install(TARGETS pdf_module LIBRARY DESTINATION "${module_folder}" COMPONENT program)
