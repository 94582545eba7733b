// What the operations that keep a tensor's modes have in common. Their kernel is MTTKRP, and their
// operands are a factor for each mode.
#pragma once

#include "ops/operation.hpp"

namespace spbench {

class TensorOperation : public Operation {
 public:
  explicit TensorOperation(OperationFacts facts);

  std::string why_not(const Variant& variant) const override;
  void normalize(Problem& problem) const override;
  std::vector<Problem> variations(Problem problem, const RunOptions& run,
                                  std::size_t order) const override;
  void check_operands(const OperandSource& source, const Matrix& matrix,
                      const Problem& problem) const final;

 protected:
  /// Throws Unsupported for a tensor or a type that MTTKRP does not take.
  void refuse_unfit(const CaseContext& context) const;

 private:
  std::optional<Variant> own_entry(const Variant& variant) const final;
};

}  // namespace spbench
