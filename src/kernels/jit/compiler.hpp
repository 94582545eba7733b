#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "base/system/cache.hpp"
#include "base/system/subprocess.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// A compiled source, loaded for as long as the object lives.
class Module {
 public:
  /// Throws KernelError.
  Module(const std::filesystem::path& library, bool cached);

  /// Throws KernelError if there is none.
  void* symbol(const char* name) const;
  /// True if the module or what it links has this symbol, and the program has not.
  bool brings_its_own(const char* name) const;
  /// Keeps the code in memory to the end of the process.
  void keep_loaded() const;
  bool cached() const { return cached_; }

 private:
  std::filesystem::path library_;
  std::unique_ptr<void, int (*)(void*)> handle_;
  bool cached_;
};

/// Source in, module out.
class Compiler {
 public:
  /// Tries the compiler, and notes a fault. Throws InputError if only the user's flags are at
  /// fault. A compiler that gives no answer by the deadline has a fault.
  explicit Compiler(const CompilerOptions& options, const Deadline& deadline = {});

  /// The same compiler, which is stopped at the deadline. Compiling then throws Timeout.
  Compiler until(const Deadline& deadline) const;

  /// Why nothing can be compiled, if so.
  const std::optional<std::string>& fault() const { return fault_; }
  /// Why the cache is not used although it was wanted, if so.
  const std::optional<std::string>& cache_fault() const { return cache_fault_; }

  /// The first line of `--version`.
  const std::string& description() const { return description_; }
  const std::vector<std::string>& flags() const { return flags_; }
  /// Those of `--cxxflags`, and any in $CXX.
  const std::string& users_flags() const { return users_flags_; }

  /// The program with its flags, and then these.
  std::vector<std::string> command(const std::vector<std::string>& arguments) const;
  const Deadline& deadline() const { return deadline_; }

  /// Throws KernelError with the compiler's own words, and ResourceError.
  Module compile(const std::string& source) const;

  /// As `compile`, with OpenMP, the standard library and <spbench/plugin.h>. `flags` come last.
  Module compile_plugin(const std::string& source, const std::vector<std::string>& flags) const;
  /// The same for a user's file, C++ or C, which is never cached.
  Module compile_plugin_file(const std::filesystem::path& file,
                             const std::vector<std::string>& flags) const;

  /// The headers of a user's file, other than the system's. It is empty if the compiler cannot
  /// tell.
  std::vector<std::string> files_included_by(const std::filesystem::path& file,
                                             const std::vector<std::string>& flags) const;

  /// A user's file after the preprocessor, or nothing if that fails.
  std::string preprocessed(const std::filesystem::path& file,
                           const std::vector<std::string>& flags) const;

 private:
  void probe();
  ProcessResult run(const std::vector<std::string>& words) const;

  Module compile_cached(const std::string& source, const std::vector<std::string>& flags) const;
  Module build(const std::string& source, const std::vector<std::string>& flags,
               const std::filesystem::path& cached_as) const;
  Module in_scratch_folder(const std::function<Module(const ScratchFolder&)>& make) const;
  ProcessResult run_in(const ScratchFolder& folder, const std::vector<std::string>& words) const;

  Deadline deadline_;
  std::vector<std::string> program_;
  std::vector<std::string> flags_;
  std::string users_flags_;
  std::string description_;
  std::string identity_;  ///< All besides the source on which the machine code depends.
  std::filesystem::path cache_;
  std::optional<std::string> fault_;
  std::optional<std::string> cache_fault_;
};

}  // namespace spbench
