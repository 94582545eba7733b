find_package(Catch2 REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp support/*.cpp)
add_executable(spbench_tests ${test_sources})
add_dependencies(spbench_tests spbench)
compile_in_units(spbench_tests)
# It must be the first to include Catch2's header.
set_property(SOURCE support/main.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(spbench_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(spbench_tests PRIVATE spbench_library Catch2::Catch2 PkgConfig::libarchive)
# Optimising the tests' own code would double the build.
target_compile_options(spbench_tests PRIVATE -O0)

# Kernels are compiled by this build's compiler, since sanitizer runtimes do not mix.
set(kernel_flags -Wall -Wextra -Werror -Wno-psabi)
if(SPBENCH_SANITIZE)
  list(APPEND kernel_flags -O0 ${sanitizer_flags})
endif()
list(JOIN kernel_flags " " kernel_flags)
if(spbench_has_cuda)
  add_subdirectory(emulator)
  add_dependencies(spbench_tests gpu_emulator)
  set(emulator_folder "${CMAKE_CURRENT_BINARY_DIR}/emulator")
endif()
if(TARGET mpi_module AND MPIEXEC_EXECUTABLE)
  set(mpi_launcher "${MPIEXEC_EXECUTABLE}")
endif()
set_property(SOURCE support/build_facts.cpp PROPERTY COMPILE_DEFINITIONS
  TEST_EMULATOR_FOLDER="${emulator_folder}" TEST_MPI_LAUNCHER="${mpi_launcher}"
  TEST_COMPILER="${CMAKE_CXX_COMPILER}" TEST_KERNEL_FLAGS="${kernel_flags}"
  TEST_PROGRAM="$<TARGET_FILE:spbench>" TEST_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# LLVM 14 guesses the bounds of a loaded module's thread-local storage, and its leak check crashes
# on a wrong guess. Without an interpreter, `--variant all` is the same on every machine.
set(test_environment "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache" OMP_WAIT_POLICY=passive
    COLUMNS= SPBENCH_PYTHON=/no/python ASAN_OPTIONS=intercept_tls_get_addr=0
    "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp':print_suppressions=0")

set(skip_code 77)
set_property(SOURCE support/main.cpp PROPERTY COMPILE_DEFINITIONS TEST_SKIP_CODE=${skip_code})
set(test_program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spbench_tests")
configure_file(ctest_cases.cmake.in ctest_cases.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/ctest_cases.cmake")

add_test(NAME solve_example COMMAND solve 40)
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/*.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page ${pages})
  get_filename_component(name "${page}" NAME_WE)
  file(STRINGS "${page}" draws REGEX "^spbench report .*--figures")
  if(draws AND NOT TARGET pdf_module)
    add_test(NAME manual_${name} COMMAND sh -c "echo 'skipped, since it needs cairo'; exit ${skip_code}")
  else()
    add_test(NAME manual_${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manual.sh" "${PROJECT_BINARY_DIR}" "${page}")
  endif()
  list(APPEND manual_tests manual_${name})
endforeach()
include(CheckLinkerFlag)
check_linker_flag(CXX -fsanitize=thread has_thread_sanitizer)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND has_thread_sanitizer AND NOT SPBENCH_SANITIZE)
  add_executable(races races/races.cpp)
  target_link_libraries(races PRIVATE spbench_library ${CMAKE_DL_LIBS})
  target_link_options(races PRIVATE -fsanitize=thread)
  add_test(NAME races COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/races/run.sh" $<TARGET_FILE:races>)
else()
  add_test(NAME races COMMAND sh -c "echo \"skipped, since it needs GCC's ThreadSanitizer\"; exit ${skip_code}")
endif()
set_tests_properties(solve_example ${manual_tests} races PROPERTIES SKIP_RETURN_CODE ${skip_code}
  ENVIRONMENT "${test_environment};CXX=${CMAKE_CXX_COMPILER}")

# Without SPBENCH_FUZZ the target cannot link, and only shows its source to clang-tidy.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE spbench_library)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

# It stands between the kernels and GCC's OpenMP runtime.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_executable(projection EXCLUDE_FROM_ALL benchmarks/projection.cpp)
  target_link_libraries(projection PRIVATE spbench_library ${CMAKE_DL_LIBS})
endif()
