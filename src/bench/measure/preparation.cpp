#include "bench/measure/preparation.hpp"

#include <cmath>
#include "base/unsupported.hpp"
#include "bench/measure/combining.hpp"
#include "data/tensor/contraction.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"

namespace spbench {

Preparation::Preparation(Bench& own_bench, const Matrix& own_matrix, Case own_case, Record& record,
                         Probing probing)
    : bench(own_bench),
      matrix(own_matrix),
      which(std::move(own_case)),
      deadline(bench.options.timeout_seconds),
      record_(record),
      probing_(probing),
      backend_(backend_for(which.kernel.device)),
      threads_(backend_.host_threads(which.problem, bench.options.binding)) {}

std::unique_ptr<Harness> Preparation::prepare(const Matrix& source, const std::string& label) {
  return prepare(input_from(source), problem(), label);
}

SparseInput Preparation::input_from(const Matrix& source) {
  // The last format has looked already, and the values may be gone since.
  if (!bench.last_format) require_values_to_fit(problem().dtype, source);
  const Stopwatch time;
  SparseInput input = which.op->primitive->input_from(source, problem(), threads_.pin());
  if (input.tensor) record_.pack_ms = record_.pack_ms.value_or(0) + time.elapsed_ms();
  return input;
}

std::unique_ptr<Harness> Preparation::prepare(const SparseInput& input, const Problem& own_problem,
                                              const std::string& label) {
  const Primitive& primitive = *which.op->primitive;
  const std::string work = work_of(which) + label;
  // The processes plan these together, before the last format releases the entries on some.
  const SparseProbes& probes = bench.references.sparse_probes(
      work, [&] { return primitive.sparse_probes(input, own_problem, bench.processes()); });

  if (bench.last_format) {
    take_last_format(probes);
  } else {
    pack(input, own_problem);
  }
  Kernel& kernel = compile_packed(label);

  // The answers for a workload's own matrix would stay in memory beside all its dense arrays.
  auto harness = std::make_unique<Harness>(kernels_.back(), bench.references,
                                           &input.matrix == &matrix && label.empty() ? work : "");
  {
    const Team team = threads_.pin();
    time_assembly([&] { kernel.assemble(team); });
    // An algorithm uses these results for the probes alone.
    std::optional<double> untimed;
    time_into(which.op->is_algorithm() ? untimed : record_.assemble_ms,
              [&] { harness->allocate_results(team, harness_use()); });
  }
  const bool analyses = !kernel.variant.is_own() || kernel.gpu_run() != nullptr;
  if (analyses && analyse(*harness, label).times_itself) throw TimesItself{std::move(harness)};
  if (kernel.variant.plugin) {
    const Team team = threads_.pin();
    unpin_if_it_varies(team, [&] {
      harness->call_all();
      harness->poison(team);
    });
  }
  if (probing_ == Probing::needed) {
    CheckResult verdict =
        combine_verdicts(harness->probe(probes, threads_, deadline), bench.processes());
    if (verdict.fault) throw FailedProbe{std::move(verdict)};
  }
  return harness;
}

SparseInput Preparation::contract() {
  if (which.reorder != Reorder::none)
    throw Unsupported(fmt::format("{} does not reorder", which.op->name));
  require_values_to_fit(problem().dtype, matrix);
  bench.references.make_room(HUGE_VAL);
  const Stopwatch time;
  if (!bench.contraction) bench.contraction = std::make_shared<Contraction>(matrix, bench.partner);
  SparseInput input = input_for(bench.contraction, problem());
  if (!bench.contraction_ms) bench.contraction_ms = time.elapsed_ms();
  record_.flatten_ms = record_.flatten_ms.value_or(0) + *bench.contraction_ms;
  return input;
}

std::shared_ptr<Kernel> Preparation::prepare_alone(const SparseInput& input) {
  try {
    pack(input, problem());
  } catch (const OutOfMemory& error) {
    refuse_for_size(*input.contraction, problem(), error);
  }
  Kernel& kernel = compile_packed({});
  const Team team = threads_.pin();
  time_assembly([&] { kernel.assemble(team); });
  return kernels_.back();
}

void Preparation::time_packing(const std::function<void()>& work) {
  time_into(record_.pack_ms, work);
}

void Preparation::time_assembly(const std::function<void()>& work) {
  time_into(record_.assemble_ms, work);
}

void Preparation::require_memory(double bytes) const {
  bench.references.make_room(bytes);
  memory::require(bytes, "the case");
}

void Preparation::pack(const SparseInput& input, const Problem& own_problem) {
  const Primitive& primitive = *which.op->primitive;
  const Team team = threads_.pin();
  const Stopwatch time;
  KernelParts planned = plan_kernel(*which.kernel.variant, primitive, input, own_problem, team);
  std::optional<double> ms = record_.pack_ms.value_or(0) + time.elapsed_ms();
  Kernel& kernel = add_kernel(std::move(planned));

  const double own_bytes = kernel.packed->bytes() + backend_.host_bytes(kernel);
  // An algorithm's arrays take the place of the harness's.
  const double later_bytes =
      which.op->bytes_needed == nullptr ? 0 : which.op->bytes_needed(input, own_problem);
  const double bytes =
      own_bytes + std::max(Harness::bytes_needed(kernel, harness_use()), later_bytes);
  // Sorting a tensor takes a copy of the entries and two words for each, and its format takes more.
  const Index sorting = input.tensor ? input.tensor->nnz() * (input.tensor->order + 3) : 0;
  bench.references.make_room(bytes + static_cast<double>(sorting * sizeof(Index)));
  try {
    memory::require(bytes, "the case");
  } catch (const OutOfMemory& error) {
    if (own_bytes <= static_cast<double>(memory::available()))
      primitive.explain_shortage(input.matrix, problem(), error);
    throw;
  }
  time_into(ms, [&] { kernel.pack(team); });
  record_.pack_ms = ms;
}

void Preparation::take_last_format(const SparseProbes& probes) {
  add_kernel(bench.last_format->packed_for(which, bench.operands, probes, threads_.binding,
                                           bench.references));
  record_.pack_ms = bench.last_format->pack_ms();
}

Kernel& Preparation::add_kernel(KernelParts planned) {
  const MeasureOptions& asked = bench.options;
  return *kernels_.emplace_back(
      backend_.make_kernel(std::move(planned), {asked.uses_cache, asked.sampling, asked.python,
                                                which.op->name, which.settings, asked.seed}));
}

Kernel& Preparation::compile_packed(const std::string& label) {
  Kernel& kernel = *kernels_.back();
  record_.index_bits = static_cast<int>(kernel.packed->index_bits());
  record_.format_bytes =
      record_.format_bytes.value_or(0) + static_cast<Index>(kernel.packed->bytes());
  add_detail(record_, kernel.detail(), label);
  if (bench.last_format && bench.last_format->packing_threads() != problem().threads)
    describe(fmt::format("packed=t{}", bench.last_format->packing_threads()));
  compile(kernel);
  return kernel;
}

void Preparation::compile(Kernel& kernel) {
  deadline.enforce();
  const Compiler compiler = bench.compiler.until(deadline);
  const Stopwatch time;
  const auto [was_cached, has_own_threads] = kernel.compile(compiler);
  record_.compile_ms = record_.compile_ms.value_or(0) + (was_cached ? time.elapsed_ms() : 0);
  if (record_.compile_cached != false) record_.compile_cached = was_cached;
  if (!has_own_threads) return;
  unpin();
  bench.observer.on_warning(
      record_.name +
      ": it uses another OpenMP runtime than spbench, so its threads are not pinned; to avoid "
      "that, compile it with the compiler that built spbench");
}

// It comes after the dense matrices are made, so that a library knows how much memory is left.
Kernel::Analysis Preparation::analyse(Harness& harness, const std::string& label) {
  Kernel& kernel = *harness.kernel();
  const Team team = threads_.pin();
  harness.write_operands(kernel.primitive().exact_probe(problem().dtype), team);
  Kernel::Analysis analysis = analyse(kernel, harness.call(0), label);
  if (is_library(kernel.variant)) harness.poison(team);
  return analysis;
}

Kernel::Analysis Preparation::analyse(Kernel& kernel, const Call& example,
                                      const std::string& label) {
  Kernel::Analysis analysis = kernel.analyse(example);
  record_.pack_ms = record_.pack_ms.value_or(0) + analysis.ms;
  record_.assemble_ms = record_.assemble_ms.value_or(0) + analysis.assemble_ms;
  record_.compile_ms = record_.compile_ms.value_or(0) + analysis.compile_ms;
  add_detail(record_, analysis.detail, label);
  if (analysis.index_bits) record_.index_bits = analysis.index_bits;
  if (analysis.format_bytes) {
    record_.format_bytes = record_.format_bytes.value_or(0) -
                           static_cast<Index>(kernel.packed->bytes()) + *analysis.format_bytes;
  }
  return analysis;
}

// After a region of fewer threads, OpenMP may start new ones, which inherit the first one's core.
// No pins at all are fairer than that.
void Preparation::unpin_if_it_varies(const Team& team, const std::function<void()>& make_calls) {
  if (!which.kernel.variant->plugin || threads_.count <= 2) return;
  make_calls();
  if (!team.keeps_pins()) unpin();
}

void Preparation::unpin() {
  threads_.binding = Binding::none;
  describe("pinned=no");
}

}  // namespace spbench
