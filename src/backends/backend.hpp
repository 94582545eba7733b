// Where a kernel runs. A backend knows its device, and no operation.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/format.hpp"
#include "jit/compiler.hpp"
#include "spbench/observer.hpp"
#include "timing/sampling.hpp"
#include "timing/traffic.hpp"

namespace spbench {

/// The host's threads of one case. Each phase pins a Team of its own, since the compiler and the
/// check run in between, unpinned and on other thread counts.
struct CaseThreads {
  int count = 1;
  Binding binding = Binding::none;

  Team pin() const { return {count, binding}; }
};

/// Compiles a source, and keeps its code loaded. It returns null if there is no compiler.
using LoadModule = std::function<const Module*(const std::string& source)>;

class PreparedKernel;

/// One packed matrix's kernel on its device. The functions are listed in the order of their first
/// calls, and all but `compile` need the case's Team alive. They throw KernelError, ResourceError
/// and Unsupported.
class Executor {
 public:
  struct Compilation {
    std::optional<bool> was_cached;  ///< Empty if the kernel was built beforehand.
    bool has_own_threads = false;    ///< It brings an OpenMP runtime that a Team cannot pin.
  };

  /// What a library reports of its own analysis, which counts as packing.
  struct Analysis {
    double ms = 0;
    std::string detail{};
    std::optional<Index> format_bytes{};
    std::optional<int> index_bits{};
  };

  virtual ~Executor() = default;

  virtual void upload_matrix() {}
  virtual Compilation compile(const Compiler& compiler) = 0;
  /// Splits the work and makes the output in `result`, poisoned. The operands are in the order of
  /// their slots. All must outlive the executor.
  virtual void assemble(const Team& team, std::span<Bytes* const> operands, Bytes& result) = 0;
  virtual void upload_operands() {}
  /// A library may try several ways here, and so overwrite the result.
  virtual Analysis analyse() = 0;

  /// Fills the output with NaNs or unlikely numbers, so that a skipped element shows.
  virtual void poison(const Team& team) = 0;
  /// Returns the milliseconds for all of them. A call includes starting and joining the threads, as
  /// it does in any library.
  virtual double time_calls(Index calls) = 0;
  virtual void download_result() {}
  /// What `time_calls` applies, if that takes arrays in the host's memory. It may outlive this.
  virtual std::shared_ptr<PreparedKernel> prepared_kernel() const { return nullptr; }

  /// Empties the device's caches, for `--cold`.
  virtual Evict make_evictor() = 0;
  /// The device's ways to move these bytes and compute nothing, if it has any. They overwrite the
  /// result.
  virtual std::vector<TimeCalls> passes_over(const Traffic& traffic, const LoadModule& load) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Why the variant cannot run on this machine, if so.
  virtual std::optional<std::string> obstacle_to(const Variant& variant,
                                                 const Compiler& compiler) const = 0;
  /// Adds the device and its libraries, as far as they are there.
  virtual void describe(Environment& /*environment*/) const {}

  virtual CaseThreads host_threads(const Problem& problem, Binding binding) const = 0;
  /// What an executor will allocate in the host's memory, with the result.
  virtual double host_bytes(const Variant& variant, const PackedMatrix& planned) const = 0;
  /// The matrix need only be planned. The arguments must outlive the executor.
  virtual std::unique_ptr<Executor> make_executor(const Variant& variant, PackedMatrix& planned,
                                                  const RunOptions& options) const = 0;

  /// The text that `compile` would compile.
  virtual std::string source(const Variant& variant, const PackedMatrix& packed) const = 0;
};

const Backend& backend_for(Device device);

}  // namespace spbench
