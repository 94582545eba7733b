# After spbench is installed, this folder builds by itself:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=~/.local && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(spbench_examples LANGUAGES CXX)

if(NOT TARGET spbench::spbench)
  find_package(spbench REQUIRED)
endif()
add_executable(solve solve.cpp)
target_link_libraries(solve PRIVATE spbench::spbench)
