#include "bench/operations/kernel_workload.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/timing/call_clock.hpp"
#include "bench/operations/spread_workload.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"

namespace spbench {
namespace {

/// It goes by a sample of the rows.
double share_of_empty_rows(const Matrix& matrix) {
  const Index samples = std::min<Index>(matrix.rows.count, 4096);
  Index empty = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    const Index row = scramble(sample) % matrix.rows.count;
    empty += matrix.row_offsets[row] == matrix.row_offsets[row + 1] ? 1 : 0;
  }
  return static_cast<double>(empty) / static_cast<double>(std::max<Index>(samples, 1));
}

EntryView after_mode_number(EntryView view, Index number) {
  view.sizes.insert(view.sizes.begin(), number);
  view.read = [number, read = view.read](Range range, Entries& entries) {
    read(range, entries);
    entries.coordinates.emplace(entries.coordinates.begin(), range.size(), number - 1);
  };
  return view;
}

/// An MTTKRP with a model has the model's weights in its columns.
EntryView weighted(EntryView view, std::span<const double> weights) {
  view.read = [weights, read = view.read](Range range, Entries& entries) {
    read(range, entries);
    for (Index i = 0; i < entries.size(); ++i)
      entries.values[i] *= weights[entries.coordinates.back()[i]];
  };
  return view;
}

/// The timed calls leave the operand and the result on the GPU.
class GpuWorkload : public KernelWorkload {
 public:
  using KernelWorkload::KernelWorkload;

  void write_operands(const Team& team) override {
    KernelWorkload::write_operands(team);
    kernel().gpu_run()->upload_operand(harness_->call(0).operands.back());
  }

  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    return {kernel().gpu_run()->time_calls(calls)};
  }

  Checked check() override {
    kernel().gpu_run()->download_result(harness_->call(0).result);
    return KernelWorkload::check();
  }
};

}  // namespace

KernelWorkload::KernelWorkload(Preparation& preparation)
    : preparation_(preparation),
      bench_(preparation.bench),
      harness_(preparation.prepare(preparation.matrix)) {}

void KernelWorkload::write_operands(const Team& team) {
  harness_->write_operands(bench_.operands, team);
}

void KernelWorkload::list_traffic(const Team& team) {
  std::vector<std::span<const std::byte>> operands;
  for (DenseOperand& operand : harness_->operands()) operands.push_back(operand.stored().span());
  for (std::size_t i = 0; i < harness_->outputs().size(); ++i)
    traffic_.push_back(
        traffic_of(kernel(), operands, harness_->result(i).span(), harness_->call(i).mode));
  if (!kernel().primitive().is_matrix_product) return;

  const Matrix& matrix = preparation_.matrix;
  const Index row_bytes = kernel().problem().row_bytes();
  traffic_.front().zero_share = share_of_empty_rows(matrix);
  // The last format may have released the entries' columns, and one that renumbers the operand's
  // rows may keep fewer of them.
  if (kernel().gpu_run() != nullptr || bench_.last_format || bench_.partition != nullptr ||
      operands.back().size() / row_bytes < matrix.columns.count)
    return;
  column_list_ = ColumnList::of(matrix, team);
  if (!column_list_) return;
  Traffic without_operand = traffic_.front();
  without_operand.read.pop_back();
  gathering_ = column_list_->gathering(std::move(without_operand), operands.back(), row_bytes);
}

Cost KernelWorkload::measure_cost(LimitTimer& limits, const Team& team) {
  if (traffic_.empty()) list_traffic(team);
  Cost cost;
  for (const Traffic& traffic : traffic_) cost += cost_of(traffic, limits);
  if (gathering_) cost.gather_limit_ms = limits.take_turn(*gathering_);
  return cost;
}

CallTimes KernelWorkload::time_calls(Index calls, const Team& /*team*/) {
  const CallClock time;
  harness_->repeat_all(calls);
  return {time.elapsed_ms()};
}

Checked KernelWorkload::check() {
  gathering_.reset();
  column_list_.reset();
  return {harness_->check(bench_.operands, {}, preparation_.threads())};
}

EntryView KernelWorkload::entries_of_output(std::size_t output) const {
  const auto read = [view = harness_->view(output), dtype = kernel().problem().dtype](
                        Range range, Numbers& numbers) { view.read(dtype, range, numbers); };
  const Output& shape = harness_->outputs()[output];
  if (shape.rows == nullptr) return sparse_entries(preparation_.matrix, read);
  const EntryView all = dense_entries(*shape.rows, shape.width, read);
  // A symmetric ordering brings back rows that were compacted away.
  const bool has_grown = preparation_.matrix.rows.count > bench_.matrix.rows.count;
  return has_grown ? without_empty_rows(all, preparation_.matrix) : all;
}

CaseResult KernelWorkload::result() const {
  const Problem& problem = kernel().problem();
  const std::span<const double> weights = bench_.operands.weights();
  CaseResult whole;
  for (std::size_t i = 0; i < harness_->outputs().size(); ++i) {
    EntryView view = entries_of_output(i);
    if (kernel().input.tensor && problem.core.empty() && !weights.empty())
      view = weighted(view, weights);
    if (harness_->outputs().size() > 1)
      view =
          after_mode_number(view, static_cast<Index>(problem.mode_number(harness_->call(i).mode)));
    whole.parts.push_back(std::move(view));
  }
  return whole;
}

std::unique_ptr<Workload> make_kernel_workload(Preparation& preparation) {
  if (preparation.bench.partition != nullptr) return make_spread_workload(preparation);
  if (preparation.which.kernel.device == Device::cuda)
    return std::make_unique<GpuWorkload>(preparation);
  return std::make_unique<KernelWorkload>(preparation);
}

}  // namespace spbench
