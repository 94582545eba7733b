#include "kernels/backends/cuda/toolkit/nvrtc.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <utility>

#include "base/system/cache.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/backends/cuda/toolkit/library.hpp"

#define SPBENCH_NVRTC(name, ...) \
  check_nvrtc(SPBENCH_FUNCTION(nvrtc_library, name)(__VA_ARGS__), #name)
#include "base/unsupported.hpp"

namespace spbench::cuda {
namespace {

constexpr const char* nvrtc_advice = "NVRTC did not load; put the CUDA toolkit on LD_LIBRARY_PATH";

const Library& nvrtc_library() {
  static const Library library(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000), nvrtc_advice);
  return library;
}

void check_nvrtc(nvrtcResult status, const char* call) {
  if (status == NVRTC_SUCCESS) return;
  throw KernelError(fmt::format("{} failed: {}", call,
                                SPBENCH_FUNCTION(nvrtc_library, nvrtcGetErrorString)(status)));
}

std::pair<int, int> version_numbers() {
  std::pair<int, int> version;
  SPBENCH_NVRTC(nvrtcVersion, &version.first, &version.second);
  return version;
}

std::vector<std::string> flags_for(int architecture) {
  std::vector<std::string> flags{"-std=c++17", fmt::format("-arch=sm_{}", architecture)};
  // Its own cache would make a fresh compile look faster than it is.
  if (version_numbers() >= std::pair(12, 9)) flags.emplace_back("--no-cache");
  return flags;
}

std::string build(const std::string& source, const std::vector<std::string>& flags) {
  // NVRTC opens this by its bare name, which outside the system's path works only once it is
  // loaded.
  static const Library builtins("libnvrtc-builtins.so." + nvrtc_version(), nvrtc_advice);
  std::vector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  nvrtcProgram program = nullptr;
  SPBENCH_NVRTC(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const nvrtcResult status = SPBENCH_FUNCTION(nvrtc_library, nvrtcCompileProgram)(
      program, static_cast<int>(words.size()), words.data());
  std::size_t size = 0;
  std::string output;
  if (status == NVRTC_SUCCESS) {
    SPBENCH_NVRTC(nvrtcGetCUBINSize, program, &size);
    output.resize(size);
    SPBENCH_NVRTC(nvrtcGetCUBIN, program, output.data());
  } else {
    SPBENCH_NVRTC(nvrtcGetProgramLogSize, program, &size);
    output.resize(size);
    SPBENCH_NVRTC(nvrtcGetProgramLog, program, output.data());
  }
  SPBENCH_NVRTC(nvrtcDestroyProgram, &program);
  if (status == NVRTC_SUCCESS) return output;
  throw KernelError(fmt::format("NVRTC did not compile the kernel:\n{}", output.c_str()));
}

/// Empty if there is no cache, of which the run has already warned.
std::filesystem::path cached_path(const std::string& key) {
  try {
    return cache_entry(open_kernel_cache(), key, "cubin");
  } catch (const ResourceError&) {
    return {};
  }
}

}  // namespace

std::string nvrtc_version() {
  const auto [major, minor] = version_numbers();
  return fmt::format("{}.{}", major, minor);
}

void require_architecture(int architecture) {
  int count = 0;
  SPBENCH_NVRTC(nvrtcGetNumSupportedArchs, &count);
  std::vector<int> known(static_cast<std::size_t>(count));
  SPBENCH_NVRTC(nvrtcGetSupportedArchs, known.data());
  if (std::ranges::count(known, architecture) > 0) return;
  throw Unsupported(fmt::format("the GPU is an sm_{}, and NVRTC {} compiles only for sm_{}",
                                architecture, nvrtc_version(), fmt::join(known, ", ")));
}

Binary compile(const std::string& source, int architecture, bool uses_cache) {
  require_architecture(architecture);
  const std::vector<std::string> flags = flags_for(architecture);
  const std::string key = fmt::format("{} {}\n{}", nvrtc_version(), fmt::join(flags, " "), source);
  const std::filesystem::path path = uses_cache ? cached_path(key) : "";
  if (path.empty()) return {build(source, flags)};
  if (std::optional<std::string> stored = read_cached(path)) return {std::move(*stored), true};
  Binary binary{build(source, flags)};
  store_cached(path, binary.cubin);
  return binary;
}

}  // namespace spbench::cuda
