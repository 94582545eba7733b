#include "ops/kernel_operation.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "dense/result_entries.hpp"
#include "ops/column_list.hpp"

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

class KernelWorkload : public Workload {
 public:
  KernelWorkload(const KernelOperation& operation, const CaseContext& context)
      : operation_(operation),
        context_(context),
        matrix_(context.matrix),
        problem_(context.problem),
        kernel_{&matrix_} {}

  std::span<SparseKernel> kernels() override { return {&kernel_, 1}; }

  void require_memory(const PackedMatrix& planned, double kernel_bytes) const override {
    const double bytes = kernel_bytes + operation_.operand_bytes(planned);
    context_.references.make_room(bytes);
    try {
      memory::require(bytes, "the case");
    } catch (const OutOfMemory& error) {
      if (kernel_bytes <= static_cast<double>(memory::available()))
        operation_.explain_shortage(matrix_, problem_, error);
      throw;
    }
  }

  void allocate_operands() override {
    const std::vector<OperandSlot> slots = operation_.operand_slots(matrix_, problem_);
    for (const OperandSlot& slot : slots) {
      operands_.emplace_back(slot, operands_.size(), problem_.dtype,
                             &slot == &slots.back() ? kernel_.packed.get() : nullptr);
    }
  }

  std::span<DenseOperand> operands() override { return operands_; }

  void assemble(const Team& team) override {
    std::vector<Bytes*> stored;
    for (DenseOperand& operand : operands_) stored.push_back(&operand.stored());
    kernel_.executor->assemble(team, stored, result_);
  }

  void write_operands(const OperandSource& source, const Team& team) override {
    for (DenseOperand& operand : operands_) operand.write(source, team);
    kernel_.executor->upload_operands();
  }

  double time_calls(Index calls) override { return kernel_.executor->time_calls(calls); }
  bool calls_only_its_kernel() const override { return true; }
  void poison(const Team& team) override { kernel_.executor->poison(team); }

  SparseProbes sparse_probes() override {
    return context_.references.sparse_probes(context_.work, [&] {
      return operation_.sparse_probes(matrix_, problem_, ranks_for(context_.options.mpi));
    });
  }

  CheckResult check(Trial trial) override {
    column_list_.reset();
    kernel_.executor->download_result();
    NameElement name;
    if (has_entries()) {
      name = [&](Index entry, Index /*column*/) {
        return fmt::format("stored row {}, column {}", matrix_.row_of(entry) + 1,
                           matrix_.column_ids[entry] + 1);
      };
    }
    const std::string key = trial.key(context_.work);
    KeptReferences& references = context_.references;
    const auto check_against = [&](const Reference& reference) {
      return check_result(reference, view(), references.passed_blocks(key, reference), name);
    };
    if (const Reference* kept = references.find(key)) return check_against(*kept);
    ReferenceInput input{matrix_, problem_, {}, trial.strictness};
    for (DenseOperand& operand : operands_) input.operands.push_back(&operand.plain());
    const Reference fresh = operation_.reference(input);
    // With one term for an element, working it out is faster than reading it back.
    const bool pays_to_keep = matrix_.nnz() * problem_.k >= 2 * fresh.rows() * fresh.width();
    return check_against(pays_to_keep ? references.keep_if_small(key, fresh) : fresh);
  }

  std::optional<Traffic> gathering_traffic(const Team& team) override {
    if (has_entries()) return std::nullopt;
    const auto operand = operands_.back().stored().span();
    // A format that renumbers the operand's rows may keep fewer of them.
    if (operand.size() / problem_.row_bytes() < matrix_.columns.count) return std::nullopt;
    column_list_ = ColumnList::of(matrix_, team);
    if (!column_list_) return std::nullopt;
    return column_list_->gathering(traffic_without_operands(), operand, problem_.row_bytes());
  }

  Cost measure_cost(const TimeLimit& time_limit) override {
    Traffic traffic = traffic_without_operands();
    const Index most_read = operation_.operand_bytes_read(matrix_, problem_);
    for (DenseOperand& operand : operands_) {
      const auto stored = operand.stored().span();
      traffic.read.push_back(stored.first(std::min<Index>(stored.size(), most_read)));
    }
    return {operation_.flops(matrix_, problem_), traffic.bytes(), time_limit(traffic)};
  }

  CaseResult result(const Matrix& source) const override {
    const auto read = [result = view(), dtype = problem_.dtype](Range range, Numbers& numbers) {
      result.read(dtype, range, numbers);
    };
    if (has_entries()) return {{sparse_entries(matrix_, read)}};
    const EntryView all = dense_entries(
        matrix_.rows, operation_.has_width ? std::optional(problem_.k) : std::nullopt, read);
    // A symmetric ordering brings back rows that were compacted away.
    return {{matrix_.rows.count > source.rows.count ? without_empty_rows(all, matrix_) : all}};
  }

 private:
  bool has_entries() const { return operation_.result_shape() == ResultShape::entries; }
  Traffic traffic_without_operands() {
    if (!zero_share_) zero_share_ = has_entries() ? 0 : share_of_empty_rows(matrix_);
    return {.read = matrix_traffic(*kernel_.packed).read,
            .written = {result_.span()},
            .zero_share = *zero_share_};
  }
  ResultView view() const { return {result_, result_form(*kernel_.packed)}; }

  const KernelOperation& operation_;
  const CaseContext& context_;
  const Matrix& matrix_;
  const Problem& problem_;
  std::vector<DenseOperand> operands_;
  Bytes result_;
  SparseKernel kernel_;
  std::optional<ColumnList> column_list_;
  std::optional<double> zero_share_;
};

}  // namespace

Reference KernelOperation::reference(const ReferenceInput& input) const {
  const bool has_entries = result_shape() == ResultShape::entries;
  return {input.problem.dtype, has_entries ? input.matrix.nnz() : input.matrix.rows.count,
          has_entries ? 1 : input.problem.k,
          [this, input](Range range, ExpectedElements& target) { expect(input, range, target); }};
}

double KernelOperation::operand_bytes(const PackedMatrix& planned) const {
  const std::vector<OperandSlot> slots = operand_slots(planned.matrix(), planned.problem());
  double bytes = 0;
  for (const OperandSlot& slot : slots) {
    bytes += DenseOperand::bytes_needed(slot, planned.problem().dtype,
                                        &slot == &slots.back() ? &planned : nullptr);
  }
  return bytes;
}

std::unique_ptr<Workload> KernelOperation::make_workload(const CaseContext& context) const {
  return std::make_unique<KernelWorkload>(*this, context);
}

}  // namespace spbench
