#include "kernels/backends/cpu/cpu_backend.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/backends/cpu/phased_routine.hpp"
#include "kernels/backends/plugin/library_routine.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/backends/plugin/plugin_routine.hpp"
#include "kernels/backends/python/python_kernel.hpp"
#include "kernels/formats/kernel_source.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

class CpuKernel : public Kernel {
 public:
  using Kernel::Kernel;

  Compilation compile(const Compiler& compiler) override {
    routine_ = load_routine(compiler);
    return {routine_->compile_cached, routine_->has_own_threads};
  }

  void assemble(const Team& team) override {
    cuts_ = packed->assemble(team);
    for (const FormatArray& array : packed->arrays()) arrays_.push_back(array.view());
    const Workspace needs = packed->workspace();
    scratch_ = Bytes(static_cast<Index>(needs.scratch_bytes));
    arguments_.arrays = arrays_.data();
    arguments_.operand_rows = static_cast<Index>(needs.operand_rows);
    arguments_.result_rows = static_cast<Index>(needs.result_rows);
    arguments_.scratch = scratch_.as();
    arguments_.cuts = cuts_.data();
    if (entry.copies_operand(problem()))
      operand_copy_ = Bytes(arguments_.operand_rows * problem().row_bytes());
  }

  Analysis analyse(const Call& example) override {
    return routine_->prepare(arguments_for(example));
  }

  void operator()(const Call& call) override { routine_->call(arguments_for(call)); }

  void poison(const Team& team, Bytes& result) override {
    const unsigned char byte = poison_byte(problem().dtype);
    fill_bytes(team, scratch_, byte);
    fill_bytes(team, operand_copy_, byte);
    if (cuts_.empty() || variant.splits_dense_columns) return fill_bytes(team, result, byte);
    const bool by_entries = packed->workspace().result_has_entries;
    const Index stretches = !by_entries && problem().result_by_columns() ? problem().k : 1;
    const Index bytes_each =
        by_entries ? problem().element_bytes() : problem().row_bytes() / stretches;
    run_cuts(team, cuts_, [&](Range rows, Range entries) {
      const Range own = by_entries ? entries : rows;
      for (Index i = 0; i < stretches; ++i) {
        const Index first = i * arguments_.result_rows + own.begin;
        std::fill_n(result.as<unsigned char>() + first * bytes_each, own.size() * bytes_each, byte);
      }
    });
  }

  void unload() override { routine_.reset(); }

 private:
  std::unique_ptr<Routine> load_routine(const Compiler& compiler) const {
    if (is_library(variant)) return library_routine(*this, compiler);
    if (variant.plugin) return plugin_routine(*this, problem(), compiler);
    const KernelCode code = packed->code();
    if (code.linked_phases != nullptr)
      return phased_routine(*code.linked_phases, problem().threads);
    return phased_routine(compiler.compile(kernel_source(code, entry, problem())),
                          problem().threads);
  }

  // It writes only when the call has changed, since a write would take the arguments out of the
  // other threads' caches.
  const kernel::Arguments& arguments_for(const Call& call) {
    const void* last = call.operands.empty() ? nullptr : call.operands.back();
    if (arguments_.stored_operands == call.operands.data() && arguments_.stored_operand == last &&
        arguments_.result == call.result && mode_ == call.mode)
      return arguments_;
    mode_ = call.mode;
    arguments_.facts = packed->facts(call.mode);
    arguments_.stored_operands = call.operands.data();
    arguments_.stored_operand = last;
    // A kernel writes to its operand only if that is the copy.
    arguments_.operand = operand_copy_.size() > 0 ? operand_copy_.as() : const_cast<void*>(last);
    arguments_.result = call.result;
    return arguments_;
  }

  Cuts cuts_;
  std::vector<kernel::ArrayView> arrays_;
  Bytes scratch_;
  Bytes operand_copy_;
  kernel::Arguments arguments_{};
  std::size_t mode_ = 0;
  std::unique_ptr<Routine> routine_;
};

class CpuBackend : public Backend {
 public:
  std::optional<std::string> obstacle_to(const Variant& variant,
                                         const Compiler& compiler) const override {
    if (variant.plugin) {
      if (auto absence = variant.plugin->absence()) return absence;
    }
    if (variant.is_prebuilt || !compiler.fault()) return std::nullopt;
    return "no compiler: " + *compiler.fault();
  }

  CaseThreads host_threads(const Problem& problem, Binding binding) const override {
    return {problem.threads, binding};
  }

  double host_bytes(const KernelParts& planned) const override {
    const Workspace needs = planned.packed->workspace();
    const Problem& problem = planned.problem();
    const double copied_rows = planned.entry.copies_operand(problem) ? needs.operand_rows : 0;
    return copied_rows * static_cast<double>(problem.row_bytes()) + needs.scratch_bytes +
           needs.structure_bytes;
  }

  std::unique_ptr<Kernel> make_kernel(KernelParts planned,
                                      const BackendOptions& options) const override {
    if (planned.variant.script) return make_python_kernel(std::move(planned), options);
    return std::make_unique<CpuKernel>(std::move(planned));
  }

  std::string source(const KernelParts& parts) const override {
    return kernel_source(parts.packed->code(), parts.entry, parts.problem());
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace spbench
