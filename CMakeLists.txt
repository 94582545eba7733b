cmake_minimum_required(VERSION 3.22)
project(spbench VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Benchmark of sparse kernels on FROSTT tensors")

option(SPBENCH_TESTS "Build the tests" ON)
option(SPBENCH_CUDA "Build --device cuda if the CUDA toolkit is found" ON)
option(SPBENCH_MPI "Build --mpi if an MPI library is found" ON)
option(SPBENCH_UNITY "Compile the sources in a few large units" ON)
option(SPBENCH_WERROR "Treat warnings as errors" OFF)
option(SPBENCH_SANITIZE "Build with ASan and UBSan, the tests' run-time kernels too" OFF)
option(SPBENCH_FUZZ "Build the readers' libFuzzer target; needs Clang and SPBENCH_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(GNUInstallDirs)
include(cmake/unity.cmake)
include(cmake/dependencies.cmake)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)
if(SPBENCH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
endif()
if(SPBENCH_CUDA)
  find_package(CUDAToolkit 12.4 QUIET)  # The first with cusparseSpMV_preprocess.
  if(CUDAToolkit_FOUND AND TARGET CUDA::nvrtc AND TARGET CUDA::cusparse)
    set(spbench_has_cuda ON)
  endif()
endif()

# Fusing a multiply into an add would spoil the check's compensated sums.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    $<$<BOOL:${SPBENCH_WERROR}>:-Werror>)
set(cold_flags $<$<NOT:$<CONFIG:Debug>>:-Og>)
if(SPBENCH_SANITIZE)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Line numbers are all that a sanitizer's report needs.
  add_compile_options(${sanitizer_flags} -g1 -D_GLIBCXX_ASSERTIONS
                      $<$<BOOL:${SPBENCH_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(${sanitizer_flags})
endif()

add_subdirectory(src)
if(SPBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/package.cmake)
