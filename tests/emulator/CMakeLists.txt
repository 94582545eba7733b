# One library under the names of NVIDIA's, for a test to put on LD_LIBRARY_PATH.
file(GLOB emulator_sources CONFIGURE_DEPENDS *.cpp)
add_library(gpu_emulator SHARED ${emulator_sources})
target_include_directories(gpu_emulator PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
target_include_directories(gpu_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpu_emulator PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(gpu_emulator PRIVATE -O1 -Wno-unknown-pragmas)
target_link_options(gpu_emulator PRIVATE -Wl,-Bsymbolic-functions)
set(shim "${CMAKE_CURRENT_SOURCE_DIR}/device.hpp")
target_compile_definitions(gpu_emulator PRIVATE
  "EMULATOR_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++17 ${kernel_flags} -O0 -Wno-unknown-pragmas -shared -fPIC -Wl,-Bsymbolic-functions -include '${shim}'\"")

find_file(CUSPARSE_HEADER cusparse.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(STRINGS "${CUSPARSE_HEADER}" cusparse_major REGEX "^#define CUSPARSE_VER_MAJOR")
string(REGEX MATCH "[0-9]+" cusparse_major "${cusparse_major}")
foreach(name libcuda.so.1 libnvrtc.so.${CUDAToolkit_VERSION_MAJOR} libnvrtc-builtins.so.0.1
             libcusparse.so.${cusparse_major})
  file(CREATE_LINK libgpu_emulator.so "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
endforeach()
