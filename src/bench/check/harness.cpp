#include "bench/check/harness.hpp"

#include "kernels/backends/plugin/plugin.hpp"

namespace spbench {
namespace {

NameElement names_in(const Primitive& primitive, const ReferenceInput& input) {
  return [&](Index row, Index column) { return primitive.name_element(input, row, column); };
}

}  // namespace

CheckResult check_call(const Primitive& primitive, const ReferenceInput& input,
                       const ResultView& result) {
  return check_result(primitive.reference(input), result, names_in(primitive, input));
}

double Harness::bytes_needed(const KernelParts& planned, Use use) {
  const auto slots = planned.primitive().operand_slots(planned.input, planned.problem());
  double bytes = 0;
  for (const Output& output : planned.primitive().outputs(planned.input, planned.problem())) {
    const double own = planned.packed->result_bytes(output.mode);
    bytes = use == Use::all ? bytes + own : std::max(bytes, own);
  }
  for (const OperandSlot& slot : slots) {
    bytes += DenseOperand::bytes_needed(slot, planned.problem().dtype,
                                        &slot == &slots.back() ? planned.packed.get() : nullptr);
  }
  return bytes;
}

Harness::Harness(std::shared_ptr<Kernel> kernel, KeptReferences& references, std::string work)
    : kernel_(std::move(kernel)),
      references_(references),
      work_(std::move(work)),
      outputs_(kernel_->primitive().outputs(kernel_->input, kernel_->problem())) {
  const auto slots = kernel_->primitive().operand_slots(kernel_->input, kernel_->problem());
  for (const OperandSlot& slot : slots) {
    operands_.emplace_back(slot, operands_.size(), kernel_->problem().dtype,
                           &slot == &slots.back() ? kernel_->packed.get() : nullptr);
  }
  for (DenseOperand& operand : operands_) stored_operands_.push_back(operand.stored().as());
}

void Harness::allocate_results(const Team& team, Use use) {
  std::vector<Index> sizes;
  for (const Output& output : outputs_)
    sizes.push_back(static_cast<Index>(kernel_->packed->result_bytes(output.mode)));
  if (use == Use::probes) sizes = {std::ranges::max(sizes)};
  for (const Index size : sizes) results_.emplace_back(size);
  for (const Output& output : outputs_)
    calls_.push_back(
        {stored_operands_, results_[calls_.size() % results_.size()].as(), output.mode});
  poison(team);
}

ResultView Harness::view(std::size_t output) const {
  return {results_[output % results_.size()], kernel_->packed->result_form(outputs_[output].mode)};
}

void Harness::write_operands(const OperandSource& source, const Team& team) {
  for (DenseOperand& operand : operands_) operand.write(source, team);
}

void Harness::poison(const Team& team) {
  for (Bytes& result : results_) kernel_->poison(team, result);
}

CheckResult Harness::check(const OperandSource& source, Trial trial, const CaseThreads& threads) {
  return check_outputs({0, outputs_.size()}, source, trial, threads);
}

CheckResult Harness::check_outputs(Range outputs, const OperandSource& source, Trial trial,
                                   const CaseThreads& threads) {
  // A plugin could have made its result right by changing the operands.
  if (is_users(kernel_->variant) || kernel_->variant.script) write_operands(source, threads.pin());
  CheckResult whole;
  for (Index output = outputs.begin; output < outputs.end; ++output)
    whole.include(check_output(output, trial));
  return whole;
}

// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not, and nor
// are sparse operands.
CheckResult Harness::probe(const SparseProbes& sparse_probes, const CaseThreads& threads,
                           const Deadline& deadline) {
  const auto try_on = [&](const OperandSource& source, Trial trial) {
    deadline.enforce();
    write_operands(source, threads.pin());
    CheckResult whole;
    const auto try_outputs = [&](Range outputs) {
      {
        const Team team = threads.pin();
        if (outputs.size() < outputs_.size()) poison(team);
        for (Index output = outputs.begin; output < outputs.end; ++output)
          (*kernel_)(calls_[output]);
      }
      whole.include(check_outputs(outputs, source, trial, threads));
    };
    for_each_batch({0, outputs_.size()}, try_outputs, results_.size());
    return whole;
  };
  CheckResult verdict = try_on(kernel_->primitive().exact_probe(kernel_->problem().dtype),
                               {Strictness::exact_integers});
  for (std::size_t i = 0; i < sparse_probes.size() && !verdict.fault; ++i)
    verdict = try_on(*sparse_probes[i], {Strictness::sparse, i});
  return verdict;
}

CheckResult Harness::check_output(std::size_t output, Trial trial) {
  const Primitive& primitive = kernel_->primitive();
  const Problem& problem = kernel_->problem();
  ReferenceInput input{kernel_->input, problem, {}, trial.strictness, outputs_[output].mode};
  for (DenseOperand& operand : operands_) input.operands.push_back(&operand.plain());
  if (work_.empty()) return check_call(primitive, input, view(output));
  const std::string key = trial.key(work_, input.mode);
  const auto check_against = [&](const Reference& reference) {
    return check_result(reference, view(output), references_.passed_blocks(key, reference),
                        names_in(primitive, input));
  };
  if (const Reference* kept = references_.find(key)) return check_against(*kept);
  const Reference fresh = primitive.reference(input);
  const bool pays_to_keep = input.sparse.matrix.nnz() * problem.k >=
                            primitive.terms_worth_keeping * fresh.rows() * fresh.width();
  return check_against(pays_to_keep ? references_.keep_if_small(key, fresh) : fresh);
}

}  // namespace spbench
