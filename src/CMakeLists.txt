# Found by name, so that a new format is one folder and one line in formats/registry.cpp.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cli/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "^(cli|plugins|mpi/module)/")
if(spbench_has_cuda)
  list(FILTER library_sources EXCLUDE REGEX "^backends/cuda/no_toolkit/")
else()
  list(FILTER library_sources EXCLUDE REGEX "^backends/cuda/toolkit/")
endif()
file(GLOB_RECURSE embedded_paths CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     kernel/*.hpp *.kernel.hpp report/*.css report/*.js
     "${PROJECT_SOURCE_DIR}/data/*.json" "${PROJECT_SOURCE_DIR}/data/*.toml")
list(APPEND embedded_paths include/spbench/plugin.h src/plugins/eigen.cpp src/plugins/starter.cpp)
list(TRANSFORM embedded_paths PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_files)

set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
set(embed_script "${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_paths}"
          "-DOUTPUT=${embedded}" -P "${embed_script}"
  DEPENDS ${embedded_files} "${embed_script}"
  COMMENT "Embedding what is compiled or read at run time"
  VERBATIM)

add_library(spbench_library STATIC ${library_sources} "${embedded}")
set_target_properties(spbench_library PROPERTIES OUTPUT_NAME spbench EXPORT_NAME spbench)
target_compile_features(spbench_library PUBLIC cxx_std_20)
target_include_directories(spbench_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(spbench_library
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>"
  PRIVATE ${spbench_pkg_config_targets} spbench::suitesparse ${CMAKE_DL_LIBS}
          "$<BUILD_INTERFACE:FastFloat::fast_float>")
set_property(SOURCE plan/environment.cpp PROPERTY COMPILE_DEFINITIONS
  SPBENCH_VERSION="${PROJECT_VERSION}" SPBENCH_ISAL_VERSION="${libisal_VERSION}"
  SPBENCH_FAST_FLOAT_VERSION="${FastFloat_VERSION}")

# Only the toolkit's headers are used. Its libraries are loaded when a case needs them.
if(spbench_has_cuda)
  target_include_directories(spbench_library SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_property(SOURCE backends/cuda/toolkit/library.cpp PROPERTY COMPILE_DEFINITIONS
    SPBENCH_CUDA_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
endif()

set(module_folder lib/spbench)
find_package(Eigen3 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen)
  get_target_property(eigen_folder Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
endif()
set_property(SOURCE system/modules.cpp PROPERTY COMPILE_DEFINITIONS
  SPBENCH_MODULE_FOLDER="${module_folder}" SPBENCH_INSTALL_PREFIX="${CMAKE_INSTALL_PREFIX}")
set_property(SOURCE backends/plugin/libraries.cpp PROPERTY COMPILE_DEFINITIONS
  SPBENCH_EIGEN_FOLDER="${eigen_folder}" SPBENCH_EIGEN_VERSION="${Eigen3_VERSION}")

add_executable(spbench ${cli_sources})
target_link_libraries(spbench PRIVATE spbench_library CLI11::CLI11 tomlplusplus::tomlplusplus)

compile_by_folder(spbench_library)
compile_by_folder(spbench)

add_subdirectory(plugins)
add_subdirectory(mpi/module)
