# The one part that links MPI. It stays out of the Debian package, which would depend on that.
# FindMPI defines its target even when it finds nothing, so the target proves nothing.
if(NOT SPBENCH_MPI OR NOT MPI_CXX_FOUND)
  file(REMOVE "${PROJECT_BINARY_DIR}/${module_folder}/mpi.so")
  return()
endif()
add_library(mpi_module MODULE mpi.cpp)
set_target_properties(mpi_module PROPERTIES
  PREFIX "" OUTPUT_NAME mpi LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${module_folder}"
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(mpi_module PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(mpi_module PRIVATE MPI::MPI_CXX)
add_dependencies(spbench mpi_module)
install(TARGETS mpi_module LIBRARY DESTINATION "${module_folder}" COMPONENT mpi)
