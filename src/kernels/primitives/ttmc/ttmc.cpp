#include "kernels/primitives/ttmc/ttmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/factor_primitive.hpp"
#include "kernels/primitives/ttmc/chain_trees.hpp"
#include "kernels/primitives/ttmc/expected_chain.hpp"
#include "kernels/reference/reference.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

/// Throws OutOfMemory or Unsupported. After it, no width overflows.
void require_room_for_result(const CooTensor& tensor, std::size_t mode, const Problem& problem) {
  double width = 1;
  for (const std::size_t other : tensor.all_modes())
    width *= other == mode ? 1 : static_cast<double>(problem.core.at(other));
  const Index rows = std::max<Index>(tensor.size(mode), 1);
  const std::string result = fmt::format("the {} x {:.15g} result of TTMc for mode {}", rows, width,
                                         problem.mode_number(mode));
  memory::require(width * static_cast<double>(rows * problem.element_bytes()), result);
  if (width > INT32_MAX) throw Unsupported(result + " has more than 2^31 columns");
}

class Ttmc : public FactorPrimitive {
 public:
  Ttmc() : FactorPrimitive("ttmc", SPBENCH_TTMC) {
    usual_width = 10;
    terms_worth_keeping = 64;
  }

  std::vector<Registration> kernels() const override {
    return {{"csf", {.name = "csf", .kernels = {{this, chain_planner(ChainLayout::standard)}}}},
            {"slim", {.name = "slim", .kernels = {{this, chain_planner(ChainLayout::tuned)}}}}};
  }

  void fit_to(Problem& problem, std::span<const Index> sizes) const override {
    problem.core.resize(sizes.size(), problem.k);
    for (std::size_t mode = 0; mode < sizes.size(); ++mode)
      problem.core[mode] = std::clamp<Index>(sizes[mode], 1, problem.core[mode]);
  }

  SparseInput input_from(const Matrix& matrix, const Problem& problem,
                         const Team& team) const override {
    SparseInput input = FactorPrimitive::input_from(matrix, problem, team);
    // The longest mode's result is usually the largest, and its size the most useful to know.
    std::vector<std::size_t> modes = input.tensor->modes_shortest_first();
    std::ranges::reverse(modes);
    for (const std::size_t mode : modes) {
      if (problem.output_mode.value_or(mode) == mode)
        require_room_for_result(*input.tensor, mode, problem);
    }
    return input;
  }

  Reference reference(const ReferenceInput& input) const override { return expected_chain(input); }

  /// Only what no method can avoid, which is to multiply each entry by the narrowest row.
  double flops(const SparseInput& input, const Problem& problem) const override {
    return 2 * static_cast<double>(input.tensor->nnz()) *
           static_cast<double>(std::ranges::min(problem.core));
  }
};

}  // namespace

const Primitive& ttmc_primitive() {
  static const Ttmc primitive;
  return primitive;
}

}  // namespace spbench
