#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/primitive.hpp"

namespace spbench {

/// A primitive whose operands are a factor for each of a tensor's modes. A call computes a result
/// for one output mode.
class FactorPrimitive : public Primitive {
 public:
  /// `plugin_code` is that of its PluginForm.
  FactorPrimitive(std::string_view own_name, int plugin_code);

  void normalize(Problem& problem) const override;
  void refuse_unfit(std::string_view work, const Matrix& matrix,
                    const Problem& problem) const override;
  SparseInput input_from(const Matrix& matrix, const Problem& problem,
                         const Team& team) const override;
  std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                         const Problem& problem) const override;
  void check_operands(const OperandSource& source, const Matrix& matrix,
                      const Problem& problem) const override;
  std::vector<Output> outputs(const SparseInput& input, const Problem& problem) const override;
  std::string name_element(const ReferenceInput& input, Index row, Index column) const override;
  const OperandSource& exact_probe(Dtype dtype) const override;
  SparseProbes sparse_probes(const SparseInput& input, const Problem& problem,
                             const Processes& processes) const override;
  Index operand_bytes_read(const SparseInput& input, const Problem& problem, std::size_t operand,
                           std::size_t mode) const override;
};

}  // namespace spbench
