#include "jit/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "jit/cache.hpp"
#include "jit/process.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

#if defined(__x86_64__)
constexpr const char* native_flag = "-march=native";
#else
constexpr const char* native_flag = "-mcpu=native";
#endif

std::vector<std::string> find_program(const CompilerOptions& options) {
  if (!options.path.empty()) return {options.path};
  const char* variable = std::getenv("CXX");
  std::vector<std::string> words = split_words(variable == nullptr ? "" : variable);
  if (words.empty()) words.emplace_back("c++");
  return words;
}

/// GCC's -march=native switches on each feature by name, so a later -march would not undo it.
std::vector<std::string> make_flags(const std::vector<std::string>& extra) {
  std::vector<std::string> flags{"-std=c++17", "-O3", "-ffp-contract=fast"};
  const bool has_target = std::ranges::any_of(extra, [](const std::string& flag) {
    return flag.starts_with("-march=") || flag.starts_with("-mcpu=");
  });
  if (!has_target) flags.emplace_back(native_flag);
  flags.insert(flags.end(), extra.begin(), extra.end());
  return flags;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

Module::Module(const fs::path& library, bool cached)
    : handle_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose), cached_(cached) {
  if (!handle_) throw KernelError(fmt::format("the kernel did not load: {}", dlerror()));
}

const void* Module::symbol(const char* name) const {
  const void* address = dlsym(handle_.get(), name);
  if (address == nullptr) throw KernelError(fmt::format("the kernel does not export {}", name));
  return address;
}

Compiler::Compiler(const CompilerOptions& options)
    : program_(find_program(options)), flags_(make_flags(split_words(options.flags))) {
  try {
    probe();
  } catch (const ResourceError& error) {
    if (!options.flags.empty() && !Compiler({options.path, {}, false}).fault()) {
      throw InputError(fmt::format("--cxxflags: {}", error.what()));
    }
    fault_ = error.what();
    return;
  }
  try {
    if (options.use_cache) cache_ = open_kernel_cache();
  } catch (const ResourceError& error) {
    cache_fault_ = error.what();
  }
}

// The predefined macros tell both the compiler's version and what "native" means on this machine.
void Compiler::probe() {
  const ProcessResult macros = run_process(command({"-x", "c++", "-dM", "-E", "/dev/null"}));
  if (!macros.succeeded || macros.output.find("__cplusplus") == std::string::npos) {
    throw ResourceError(fmt::format("`{}` does not work as a C++ compiler{}{}",
                                    fmt::join(command({}), " "), macros.output.empty() ? "" : ": ",
                                    first_line(macros.output)));
  }
  description_ = first_line(run_process(command({"--version"})).output);
  identity_ = fmt::format("{}\n{}\n{}\n{}", fmt::join(command({}), "\n"), description_,
                          Topology::current().cpu_model, macros.output);
}

std::vector<std::string> Compiler::command(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = program_;
  words.insert(words.end(), flags_.begin(), flags_.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Module Compiler::compile(const std::string& source) const {
  if (fault_) throw ResourceError(*fault_);
  if (cache_.empty()) return build(source, {});

  const std::string key = identity_ + source;
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  const fs::path library = cache_ / fmt::format("{:016x}{:016x}.so", hash.high64, hash.low64);
  try {
    return {library, true};
  } catch (const KernelError&) {
    return build(source, library);
  }
}

// A library enters the cache by rename, so that concurrent jobs never see half of one.
Module Compiler::build(const std::string& source, const fs::path& cached_as) const {
  const ScratchFolder folder = cached_as.empty() ? ScratchFolder() : ScratchFolder(cache_);
  const fs::path input = folder.path() / "kernel.cpp";
  const fs::path output = folder.path() / "kernel.so";
  if (!(std::ofstream(input) << source << std::flush)) {
    throw ResourceError(fmt::format("cannot write {}: {}", input.string(), system_error_text()));
  }
  // What little a kernel calls, such as memset, the host has loaded already.
  const ProcessResult result =
      run_process(command({"-fPIC", "-shared", "-nostdlib", "-o", output, input}));
  if (!result.succeeded) {
    // Without a diagnostic on a line of the source, it lacked memory or disk space, or crashed.
    const auto says = [&](const char* words) {
      return result.output.find(words) != std::string::npos;
    };
    if (says("kernel.cpp:") && !says("fatal error"))
      throw KernelError("the kernel did not compile:\n" + result.output);
    throw ResourceError("the compiler could not finish:\n" + result.output);
  }

  Module module(output, false);
  std::error_code merely_uncached;
  if (!cached_as.empty()) fs::rename(output, cached_as, merely_uncached);
  return module;
}

}  // namespace spbench
