#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <new>
#include <string>

#include "emulator/emulator.hpp"
#include "kernels/backends/cuda/abi.kernel.hpp"

struct CUevent_st {
  double ms = -1;
};

struct CUfunc_st {
  void* address;
  bool takes_streams;
};

struct CUmod_st {
  void* library;
  std::map<std::string, CUfunc_st> functions{};
};

namespace emulator {
namespace {

std::map<const char*, std::size_t> allocations;
thread_local bool has_context = false;
bool is_dead = false;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::size_t free_bytes() {
  const std::string given = setting("EMULATOR_MEMORY");
  std::size_t bytes = given.empty() ? 1 << 30 : std::stoull(given);
  for (const auto& [address, size] : allocations) bytes -= size;
  return bytes;
}

char* to_host(CUdeviceptr pointer) { return std::bit_cast<char*>(pointer); }

/// Does what every call within a context does, and then `body` if `is_valid`.
CUresult in_context(const std::string& name, bool is_valid, const std::function<void()>& body) {
  const std::string failing = setting("EMULATOR_FAILS");
  is_dead = is_dead || (!failing.empty() && name.starts_with(failing));
  if (!has_context) return CUDA_ERROR_INVALID_CONTEXT;
  if (!is_valid) return CUDA_ERROR_INVALID_VALUE;
  body();
  return is_dead ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

template <class Parameter>
void call_kernel(void* address, void* parameter) {
  reinterpret_cast<void (*)(Parameter)>(address)(*static_cast<Parameter*>(parameter));
}

}  // namespace

bool is_device_memory(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const auto later = allocations.upper_bound(first);
  return later != allocations.begin() &&
         first + bytes <= std::prev(later)->first + std::prev(later)->second;
}

}  // namespace emulator

using namespace emulator;

CUresult cuInit(unsigned /*Flags*/) {
  return setting("EMULATOR_FAILS") == __func__ ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** pStr) {
  *pStr = "emulated fault";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int len, CUdevice /*dev*/) {
  std::string_view("Emulator\0", 9).copy(name, static_cast<std::size_t>(len));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice /*dev*/) {
  *pi = std::map<CUdevice_attribute, int>{{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                                          {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
                                          {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 10000}}
            .at(attrib);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice /*dev*/) {
  *pctx = reinterpret_cast<CUcontext>(&is_dead);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  has_context = ctx != nullptr;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream /*hStream*/) {
  return in_context(__func__, true, [] {});
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return in_context(__func__, true, [&] { *free = *total = free_bytes(); });
}

// Of the exact size, so that AddressSanitizer sees any overrun, and full of NaNs.
CUresult cuMemAlloc(CUdeviceptr* dptr, std::size_t bytesize) {
  if (bytesize > free_bytes()) return CUDA_ERROR_OUT_OF_MEMORY;
  return in_context(__func__, bytesize > 0, [&] {
    if (is_dead) return;
    auto* memory = static_cast<char*>(operator new (bytesize, std::align_val_t{256}));
    std::memset(memory, 0xff, bytesize);
    allocations[memory] = bytesize;
    *dptr = std::bit_cast<CUdeviceptr>(memory);
  });
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return in_context(__func__, allocations.erase(to_host(dptr)) == 1,
                    [&] { operator delete (to_host(dptr), std::align_val_t{256}); });
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost, std::size_t ByteCount) {
  clock_ms += 1000;
  return in_context(__func__, is_device_memory(to_host(dstDevice), ByteCount),
                    [&] { std::memcpy(to_host(dstDevice), srcHost, ByteCount); });
}

CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, std::size_t ByteCount) {
  clock_ms += 1000;
  return in_context(__func__, is_device_memory(to_host(srcDevice), ByteCount),
                    [&] { std::memcpy(dstHost, to_host(srcDevice), ByteCount); });
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, std::size_t N,
                         CUstream /*hStream*/) {
  return in_context(__func__, is_device_memory(to_host(dstDevice), N),
                    [&] { std::memset(to_host(dstDevice), uc, N); });
}

CUresult cuEventCreate(CUevent* phEvent, unsigned /*Flags*/) {
  return in_context(__func__, true, [&] { *phEvent = is_dead ? nullptr : new CUevent_st; });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return in_context(__func__, true, [&] { delete hEvent; });
}

CUresult cuEventRecord(CUevent hEvent, CUstream /*hStream*/) {
  return in_context(__func__, true, [&] { hEvent->ms = clock_ms; });
}

CUresult cuEventSynchronize(CUevent hEvent) {
  return in_context(__func__, hEvent->ms >= 0, [] {});
}

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
  return in_context(__func__, hStart->ms >= 0 && hEnd->ms >= 0,
                    [&] { *pMilliseconds = static_cast<float>(hEnd->ms - hStart->ms); });
}

// The image is a length and then a shared library, as nvrtc.cpp makes it.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  static int loaded = 0;
  const auto path = std::filesystem::temp_directory_path() /
                    ("emulator-" + std::to_string(getpid()) + '-' + std::to_string(++loaded));
  std::streamsize size = 0;
  std::memcpy(&size, image, sizeof size);
  std::ofstream(path).write(static_cast<const char*>(image) + sizeof size, size);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  std::filesystem::remove(path);
  return in_context(__func__, library != nullptr, [&] { *module = new CUmod_st{library}; });
}

CUresult cuModuleUnload(CUmodule hmod) {
  return in_context(__func__, true, [&] {
    dlclose(hmod->library);
    delete hmod;
  });
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
  const CUfunc_st function{dlsym(hmod->library, name), std::string_view(name) == "spbench_stream"};
  return in_context(__func__, function.address != nullptr,
                    [&] { *hfunc = &(hmod->functions[name] = function); });
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned /*sharedMemBytes*/, CUstream /*hStream*/, void** kernelParams,
                        void** /*extra*/) {
  const bool is_valid = gridDimX > 0 && gridDimY * gridDimZ * blockDimY * blockDimZ == 1;
  return in_context(__func__, is_valid, [&] {
    const auto call = f->takes_streams ? call_kernel<spbench::gpu::Streams>
                                       : call_kernel<spbench::gpu::Arguments>;
    clock_ms += 1;
    is_dead = is_dead || !run_grid(gridDimX, blockDimX, [&] { call(f->address, *kernelParams); });
  });
}
