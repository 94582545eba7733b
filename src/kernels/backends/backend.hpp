// Where a kernel runs. A backend knows its device, and no primitive.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/formats/format.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/kernel.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// The host's threads of one kernel. Each phase pins a Team of its own, since the compiler and the
/// check run in between, unpinned and on other thread counts.
struct CaseThreads {
  int count = 1;
  Binding binding = Binding::none;

  Team pin() const { return {count, binding}; }
};

/// What the GPU and Python need to know, since they have compilers and trials of their own.
struct BackendOptions {
  bool uses_cache = true;
  SamplingOptions sampling{};

  // For a script, which may run the whole operation itself.
  std::string python{};
  std::string_view operation{};
  std::map<std::string, std::string> settings{};
  Index seed = default_seed;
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
  /// What a kernel will allocate in the host's memory, beside its format.
  virtual double host_bytes(const KernelParts& /*planned*/) const { return 0; }

  virtual std::unique_ptr<Kernel> make_kernel(KernelParts planned,
                                              const BackendOptions& options) const = 0;
  /// The text that `Kernel::compile` would compile, once it is packed.
  virtual std::string source(const KernelParts& parts) const = 0;
};

const Backend& backend_for(Device device);

}  // namespace spbench
