#include "kernels/jit/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <fstream>

#include "base/embedded.hpp"
#include "base/system/cache.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/float_mode.hpp"
#include "base/system/topology.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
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
#if defined(__x86_64__)
  // For Intel's CPUs, compilers otherwise do a 64-byte vector's conversions in halves, or by lanes.
  flags.emplace_back("-mprefer-vector-width=512");
#endif
  flags.insert(flags.end(), extra.begin(), extra.end());
  return flags;
}

constexpr const char* plugin_header = "include/spbench/plugin.h";
constexpr const char* library_name = "kernel.so";

/// Hidden symbols keep one case's static data from being bound to another's.
std::vector<std::string> plugin_flags(std::vector<std::string> extra) {
  extra.insert(extra.begin(), {"-fopenmp", "-fvisibility=hidden"});
  return extra;
}

void write_source(const fs::path& path, std::string_view text) {
  std::error_code shows_when_writing;
  fs::create_directories(path.parent_path(), shows_when_writing);
  if (!(std::ofstream(path) << text << std::flush)) {
    throw ResourceError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
  }
}

/// To make a shared library in `folder`, which also gets the plugin header.
std::vector<std::string> link_arguments(const ScratchFolder& folder, const fs::path& input,
                                        const char* language,
                                        const std::vector<std::string>& flags) {
  write_source(folder.path() / plugin_header, embedded_file(plugin_header));
  std::vector<std::string> words{
      "-fPIC", "-shared", "-I", folder.path() / "include", "-o", folder.path() / library_name};
  words.insert(words.end(), {"-x", language, input});
  // So that files among the flags are taken for what their names say.
  if (std::ranges::any_of(flags, [](const auto& flag) {
        return fs::path(flag).has_extension() && !flag.starts_with('-');
      })) {
    words.insert(words.end(), {"-x", "none"});
  }
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

void* open_library(const fs::path& library) {
  const FloatModeGuard guard;
  return dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
}

/// A name that starts with a dash or an at sign would be taken for options.
fs::path as_argument(const fs::path& file) {
  return file.string().find_first_of("-@") == 0 ? "." / file : file;
}

/// A profiler such as perf reads a kernel's symbols from its file after the run, and the scratch
/// folder is gone by then. `copy` is a file in the cache, or empty.
Module load_lasting_copy(const fs::path& built, const fs::path& copy) {
  if (copy.empty()) return {built, false};
  store_cached(copy, read_whole_file(built));
  try {
    return {read_cached(copy) ? copy : built, false};
  } catch (const KernelError&) {
    return {built, false};
  }
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

Module::Module(const fs::path& library, bool cached)
    : library_(library), handle_(open_library(library), dlclose), cached_(cached) {
  if (!handle_) throw KernelError(fmt::format("the kernel did not load: {}", dlerror()));
}

void* Module::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);
  if (address == nullptr) throw KernelError(fmt::format("the kernel does not export {}", name));
  return address;
}

bool Module::brings_its_own(const char* name) const {
  return dlsym(handle_.get(), name) != nullptr && dlsym(RTLD_DEFAULT, name) == nullptr;
}

// The handle is never closed.
void Module::keep_loaded() const { dlopen(library_.c_str(), RTLD_NOW | RTLD_NOLOAD); }

Compiler::Compiler(const CompilerOptions& options, const Deadline& deadline)
    : deadline_(deadline),
      program_(find_program(options)),
      flags_(make_flags(split_words(options.flags))),
      users_flags_(join_words({program_.begin() + 1, program_.end()}) + ' ' + options.flags) {
  try {
    probe();
    deadline_ = {};
  } catch (const Timeout& error) {
    fault_ = fmt::format("`{}` gave no answer: {}", fmt::join(program_, " "), error.what());
    return;
  } catch (const ResourceError& error) {
    if (!options.flags.empty() && !Compiler({options.path, {}, false}, deadline).fault()) {
      throw InputError(fmt::format("{}: {}", option_name("cxxflags"), error.what()));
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

Compiler Compiler::until(const Deadline& deadline) const {
  Compiler limited = *this;
  limited.deadline_ = deadline;
  return limited;
}

ProcessResult Compiler::run(const std::vector<std::string>& words) const {
  return run_process(words, ErrorStream::with_output, deadline_);
}

// The predefined macros tell both the compiler's version and what "native" means on this machine.
void Compiler::probe() {
  const ProcessResult macros = run(command({"-x", "c++", "-dM", "-E", "/dev/null"}));
  if (!macros.succeeded() || macros.output.find("__cplusplus") == std::string::npos) {
    throw ResourceError(fmt::format("`{}` does not work as a C++ compiler{}{}",
                                    fmt::join(command({}), " "), macros.output.empty() ? "" : ": ",
                                    first_line(macros.output)));
  }
  description_ = first_line(run(command({"--version"})).output);
  identity_ = fmt::format("{}\n{}\n{}\n{}", fmt::join(command({}), "\n"), description_,
                          Topology::current().cpu_model, macros.output);
}

std::vector<std::string> Compiler::command(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = program_;
  words.insert(words.end(), flags_.begin(), flags_.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

// What little a kernel calls, such as memset, the host has loaded already.
Module Compiler::compile(const std::string& source) const {
  return compile_cached(source, {"-nostdlib"});
}

Module Compiler::compile_plugin(const std::string& source,
                                const std::vector<std::string>& flags) const {
  return compile_cached(source, plugin_flags(flags));
}

Module Compiler::compile_plugin_file(const fs::path& file,
                                     const std::vector<std::string>& flags) const {
  if (fault_) throw ResourceError(*fault_);
  const bool is_c = file.extension() == ".c";
  return in_scratch_folder([&](const ScratchFolder& folder) -> Module {
    std::vector<std::string> words =
        command(link_arguments(folder, as_argument(file), is_c ? "c" : "c++", plugin_flags(flags)));
    if (is_c)
      std::erase_if(words, [](const std::string& word) { return word.starts_with("-std=c++"); });
    const ProcessResult result = run_in(folder, words);
    if (!result.succeeded()) throw KernelError("the plugin did not compile:\n" + result.output);
    const fs::path built = folder.path() / library_name;
    if (cache_.empty()) return {built, false};
    // The copy is for a profiler, and is never taken in place of compiling. Two plugins that are
    // alike get a file each, or the loader would let them share their static data.
    static std::atomic<int> plugins_built = 0;
    const std::string key = fmt::format("{} {}", ++plugins_built, read_whole_file(built));
    return load_lasting_copy(built, cache_entry(cache_, key, "plugin.so"));
  });
}

std::vector<std::string> Compiler::files_included_by(const fs::path& file,
                                                     const std::vector<std::string>& flags) const {
  std::vector<std::string> arguments{"-MM", "-MG", "-x", "c++", as_argument(file), "-x", "none"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  try {
    // It prints a rule for make, whose words are escaped as a shell's are.
    return split_words(run_process(command(arguments), ErrorStream::apart, deadline_).output);
  } catch (const Error&) {
    return {};
  }
}

std::string Compiler::preprocessed(const fs::path& file,
                                   const std::vector<std::string>& flags) const try {
  const ScratchFolder folder;
  write_source(folder.path() / plugin_header, embedded_file(plugin_header));
  std::vector<std::string> arguments{
      "-E", "-P",  "-fopenmp",        "-I", folder.path() / "include",
      "-x", "c++", as_argument(file), "-x", "none"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const ProcessResult result = run_process(command(arguments), ErrorStream::apart, deadline_);
  return result.succeeded() ? result.output : "";
} catch (const Error&) {
  return {};
}

Module Compiler::compile_cached(const std::string& source,
                                const std::vector<std::string>& flags) const {
  if (fault_) throw ResourceError(*fault_);
  if (cache_.empty()) return build(source, flags, {});

  const std::string key = fmt::format("{}{}\n{}{}", identity_, fmt::join(flags, "\n"),
                                      embedded_file(plugin_header), source);
  const fs::path library = cache_entry(cache_, key, "so");
  // Loading a cut library would crash the process.
  if (!read_cached(library)) return build(source, flags, library);
  try {
    return {library, true};
  } catch (const KernelError&) {
    return build(source, flags, library);
  }
}

Module Compiler::build(const std::string& source, const std::vector<std::string>& flags,
                       const fs::path& cached_as) const {
  return in_scratch_folder([&](const ScratchFolder& folder) {
    const fs::path input = folder.path() / "kernel.cpp";
    const fs::path output = folder.path() / library_name;
    write_source(input, source);
    const ProcessResult result =
        run_in(folder, command(link_arguments(folder, input, "c++", flags)));
    if (!result.succeeded()) {
      // Without a diagnostic on a line of the source, it lacked memory or disk space, or crashed.
      const auto says = [&](const char* words) {
        return result.output.find(words) != std::string::npos;
      };
      if (says("kernel.cpp:") && !says("fatal error"))
        throw KernelError("the kernel did not compile:\n" + result.output);
      throw ResourceError("the compiler could not finish:\n" + result.output);
    }
    return load_lasting_copy(output, cached_as);
  });
}

// The compiler's own temporary files go into the folder too.
ProcessResult Compiler::run_in(const ScratchFolder& folder,
                               const std::vector<std::string>& words) const {
  return run_process(words, ErrorStream::with_output, deadline_,
                     "TMPDIR=" + folder.path().string());
}

// A failure counts only if its folder is sound. Otherwise the next place gets a turn.
Module Compiler::in_scratch_folder(const std::function<Module(const ScratchFolder&)>& make) const {
  std::vector<fs::path> places = scratch_places();
  if (!cache_.empty()) places.insert(places.begin() + 1, cache_);
  std::vector<std::string> refusals;
  for (const fs::path& place : places) {
    std::exception_ptr failure;
    try {
      const ScratchFolder folder(place);
      try {
        return make(folder);
      } catch (const Error&) {
        failure = std::current_exception();
      }
      require_room_for_code(folder.path());
    } catch (const ResourceError& refusal) {
      refusals.emplace_back(refusal.what());
      continue;
    }
    std::rethrow_exception(failure);
  }
  throw ResourceError(
      fmt::format("no folder can hold a compiled kernel; set TMPDIR to one that can ({})",
                  fmt::join(refusals, "; ")));
}

}  // namespace spbench
