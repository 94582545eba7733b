#include "backends/cpu/cpu_backend.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/cpu/passes.hpp"
#include "backends/cpu/phased_routine.hpp"
#include "backends/cpu/prepared_kernel.hpp"
#include "backends/plugin/library_routine.hpp"
#include "backends/plugin/plugin_routine.hpp"
#include "base/stopwatch.hpp"
#include "formats/kernel_source.hpp"
#include "timing/eviction.hpp"

namespace spbench {
namespace {

class CpuExecutor : public Executor {
 public:
  CpuExecutor(const Variant& variant, PackedMatrix& packed)
      : variant_(variant), packed_(packed), problem_(packed.problem()) {}

  Compilation compile(const Compiler& compiler) override {
    routine_ = load_routine(compiler);
    return {routine_->compile_cached, routine_->has_own_threads};
  }

  void assemble(const Team& team, std::span<Bytes* const> operands, Bytes& result) override {
    for (const Bytes* operand : operands) operands_.push_back(operand->as());
    const Index copied_bytes = variant_.copies_operand(problem_) ? operands.back()->size() : 0;
    kernel_ = std::make_shared<PreparedKernel>(std::move(routine_), packed_, copied_bytes, team);
    result = Bytes(static_cast<Index>(packed_.result_bytes()));
    result_ = &result;
    poison(team);
  }

  Analysis analyse() override { return kernel_->analyse(operands_, result_->as()); }

  // Each thread takes the part that it will write, which places its pages on a NUMA machine.
  void poison(const Team& team) override {
    const unsigned char poison_byte = is_integer(problem_.dtype) ? 0xa5 : 0xff;
    kernel_->fill_scratch(team, poison_byte);
    if (variant_.splits_dense_columns) return fill_bytes(team, *result_, poison_byte);

    const Workspace needs = packed_.workspace();
    const bool by_entries = needs.result_has_entries;
    const Index stretches = !by_entries && problem_.result_by_columns() ? problem_.k : 1;
    const Index bytes_each =
        by_entries ? problem_.element_bytes() : problem_.row_bytes() / stretches;
    run_cuts(team, kernel_->cuts(), [&](Range rows, Range entries) {
      const Range own = by_entries ? entries : rows;
      for (Index i = 0; i < stretches; ++i) {
        const Index first = i * static_cast<Index>(needs.result_rows) + own.begin;
        std::fill_n(result_->as<unsigned char>() + first * bytes_each, own.size() * bytes_each,
                    poison_byte);
      }
    });
  }

  double time_calls(Index calls) override {
    const Stopwatch time;
    for (Index i = 0; i < calls; ++i) kernel_->apply(operands_, result_->as());
    return time.elapsed_ms();
  }

  std::shared_ptr<PreparedKernel> prepared_kernel() const override { return kernel_; }

  Evict make_evictor() override {
    return [evictor = CacheEvictor(problem_)] { return evictor.evict(); };
  }

  std::vector<TimeCalls> passes_over(const Traffic& traffic, const LoadModule& load) override {
    return cpu_passes(traffic, problem_, load);
  }

 private:
  std::unique_ptr<Routine> load_routine(const Compiler& compiler) const {
    if (is_library(variant_)) return library_routine(variant_, packed_, compiler);
    if (variant_.plugin) return plugin_routine(variant_, packed_, problem_, compiler);
    const KernelCode code = packed_.code();
    if (code.linked_phases != nullptr) return phased_routine(*code.linked_phases, problem_.threads);
    return phased_routine(compiler.compile(kernel_source(code, variant_, problem_)),
                          problem_.threads);
  }

  const Variant& variant_;
  PackedMatrix& packed_;
  const Problem& problem_;
  std::vector<const void*> operands_;
  Bytes* result_ = nullptr;
  std::unique_ptr<Routine> routine_;  ///< Until the kernel takes it.
  std::shared_ptr<PreparedKernel> kernel_;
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

  double host_bytes(const Variant& variant, const PackedMatrix& planned) const override {
    const Workspace needs = planned.workspace();
    const double copied_rows = variant.copies_operand(planned.problem()) ? needs.operand_rows : 0;
    return planned.result_bytes() +
           copied_rows * static_cast<double>(planned.problem().row_bytes()) + needs.scratch_bytes +
           needs.structure_bytes;
  }

  std::unique_ptr<Executor> make_executor(const Variant& variant, PackedMatrix& planned,
                                          const RunOptions& /*options*/) const override {
    return std::make_unique<CpuExecutor>(variant, planned);
  }

  std::string source(const Variant& variant, const PackedMatrix& packed) const override {
    return kernel_source(packed.code(), variant, packed.problem());
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace spbench
