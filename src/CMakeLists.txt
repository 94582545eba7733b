# Found by name, so that a new format or operation is one folder and one line in its registry.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^(kernels/plugins|data/mpi/module|report/pdf_module)/")

# Moves the sources under some folders, given as a regular expression, to the list `taken`.
function(take_sources taken folders)
  set(own ${sources})
  list(FILTER own INCLUDE REGEX "^(${folders})/")
  list(FILTER sources EXCLUDE REGEX "^(${folders})/")
  set(${taken} ${own} PARENT_SCOPE)
  set(sources ${sources} PARENT_SCOPE)
endfunction()
take_sources(tool_sources cli/tools)
take_sources(cli_sources cli)
take_sources(toolkit_sources kernels/backends/cuda/toolkit)
take_sources(no_toolkit_sources kernels/backends/cuda/no_toolkit)
# These folders never loop over a tensor's entries. Optimising them fully would double their share
# of the build, and gain nothing that a user could notice.
take_sources(cold_sources
             "data/(collection|input)|kernels/(jit|backends/python)|results|bench/(measure|plan|run)|report")

file(GLOB_RECURSE embedded_paths CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     kernels/shared/*.hpp *.kernel.hpp kernels/plugins/*starter.cpp report/*.css report/*.js
     "${PROJECT_SOURCE_DIR}/data/*.json" "${PROJECT_SOURCE_DIR}/data/*.toml"
     "${PROJECT_SOURCE_DIR}/python/spbench_host/*.py")
list(APPEND embedded_paths include/spbench/plugin.h src/kernels/plugins/eigen.cpp )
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

set(module_folder lib/spbench)
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  get_target_property(eigen_folder Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  set(eigen_version "${Eigen3_VERSION}")
endif()
if(spbench_has_cuda)
  set(cuda_folder "${CUDAToolkit_LIBRARY_DIR}")
endif()
# pip's prefix is a temporary folder, where anyone could later plant a module.
if(NOT SKBUILD)
  set(install_prefix "${CMAKE_INSTALL_PREFIX}")
endif()
configure_file("${PROJECT_SOURCE_DIR}/cmake/build_facts.cpp.in" build_facts.cpp @ONLY)
set(commit_source "${CMAKE_CURRENT_BINARY_DIR}/commit.cpp")
add_custom_target(spbench_commit
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${commit_source}"
          -P "${PROJECT_SOURCE_DIR}/cmake/write_commit.cmake"
  BYPRODUCTS "${commit_source}"
  COMMENT "Looking up the commit"
  VERBATIM)

function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/include" .)
  target_link_libraries(${name} PRIVATE fmt::fmt OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)
endfunction()

# Ninja starts in the order of definition. The command line is one large unit, so it comes first:
# started last, it would leave the other cores idle.
add_objects(spbench_cli ${cli_sources})
target_link_libraries(spbench_cli PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_options(spbench_cli PRIVATE -O0)
compile_in_units(spbench_cli)
# Every parallel region passes through it, so it is optimised and compiled by itself.
set_source_files_properties(cli/openmp_hooks.cpp PROPERTIES
                            COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)

# The library can go into a shared one, such as the Python package's.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# It is made of parts that differ in their flags.
function(add_library_part name)
  add_objects(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE FastFloat::fast_float ${spbench_pkg_config_targets}
                        spbench::suitesparse)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_sources(spbench_library PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_library(spbench_library STATIC "${embedded}" "${commit_source}"
            "${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp")
add_library(spbench::spbench ALIAS spbench_library)
set_target_properties(spbench_library PROPERTIES OUTPUT_NAME spbench EXPORT_NAME spbench)
target_compile_features(spbench_library PUBLIC cxx_std_20)
target_include_directories(spbench_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(spbench_library
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>"
  PRIVATE ${spbench_pkg_config_targets} spbench::suitesparse ${CMAKE_DL_LIBS})

add_library_part(spbench_hot ${sources} ${tool_sources})
compile_in_units(spbench_hot data/io kernels/formats algorithms+api+cli)
set_source_files_properties(algorithms/block_product.cpp algorithms/cp/hals.cpp PROPERTIES
                            COMPILE_OPTIONS -ffp-contract=fast SKIP_UNITY_BUILD_INCLUSION ON)
if(SPBENCH_SANITIZE)
  # The tests run four times as fast with this part optimised. Clang cannot vectorise a sanitized
  # loop, and would warn at each `omp simd`.
  target_compile_options(spbench_hot PRIVATE -O1 -Wno-pass-failed)
endif()

add_library_part(spbench_cold ${cold_sources})
target_compile_options(spbench_cold PRIVATE ${cold_flags})
compile_in_units(spbench_cold bench+data+kernels report+results)

# Only the toolkit's headers are used. Its libraries are loaded when a case needs them.
if(spbench_has_cuda)
  add_library_part(spbench_cuda ${toolkit_sources})
  target_include_directories(spbench_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  add_library_part(spbench_cuda ${no_toolkit_sources})
endif()
target_compile_options(spbench_cuda PRIVATE ${cold_flags})
compile_in_units(spbench_cuda)

add_executable(spbench)
target_link_libraries(spbench PRIVATE spbench_cli spbench_library)

add_subdirectory(kernels/plugins)
add_subdirectory(data/mpi/module)
add_subdirectory(report/pdf_module)
