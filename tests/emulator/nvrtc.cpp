// "Compiles" with the host's compiler, into a library that links back to the emulator.
#include <dlfcn.h>
#include <nvrtc.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier)
  std::string source;
  std::string log{};
  std::string image{};
};

namespace {

std::string take_file(const std::string& path) {
  std::ifstream file(path);
  std::filesystem::remove(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "emulated fault"; }

// No real version, so that the kernel cache keeps the two apart.
nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 0;
  *minor = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* numArchs) {
  *numArchs = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* supportedArchs) {
  *supportedArchs = 90;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* prog, const char* src, const char* /*name*/,
                               int /*numHeaders*/, const char* const* /*headers*/,
                               const char* const* /*includeNames*/) {
  *prog = new _nvrtcProgram{src};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* prog) {
  delete *prog;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int /*numOptions*/,
                                const char* const* /*options*/) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&take_file), &self);
  const std::string stem =
      std::filesystem::temp_directory_path() / ("emulator-" + std::to_string(getpid()));
  std::ofstream(stem + ".cpp") << prog->source;
  setenv("EMULATOR", self.dli_fname, 1);
  setenv("STEM", stem.c_str(), 1);
  const int status =
      std::system(EMULATOR_COMMAND R"( "$STEM.cpp" "$EMULATOR" -o "$STEM.so" > "$STEM.log" 2>&1)");
  take_file(stem + ".cpp");
  prog->log = take_file(stem + ".log");
  const std::string library = take_file(stem + ".so");
  const auto size = static_cast<std::streamsize>(library.size());
  prog->image = std::string(reinterpret_cast<const char*>(&size), sizeof size) + library;
  return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, std::size_t* cubinSizeRet) {
  *cubinSizeRet = prog->image.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char* cubin) {
  prog->image.copy(cubin, prog->image.size());
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, std::size_t* logSizeRet) {
  *logSizeRet = prog->log.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char* log) {
  prog->log.copy(log, prog->log.size());
  return NVRTC_SUCCESS;
}
