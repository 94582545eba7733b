#include "kernels/primitives/poisson/poisson.hpp"

#include <fmt/format.h>

#include <memory>
#include <string_view>

#include "base/index.hpp"
#include "base/system/processes.hpp"
#include "base/unsupported.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/ruled_operands.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/factor_primitive.hpp"
#include "kernels/primitives/poisson/expected_quotients.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/reference/sparse_probes.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// A kernel keeps a few whole rows on its stack.
constexpr Index highest_poisson_rank = 4096;

/// The model's value is 1 at every entry, so that whole values give an exact result. Column 0 is
/// all ones, and each other column is 0 in one mode, for whose result it counts.
std::unique_ptr<OperandSource> unit_model(std::size_t order, Index turn) {
  return ruled_operands([order, turn]<class T>(T zero, Index mode, Index j, Index c) {
    if (c == 0) return T{1};
    if ((c - 1 + turn) % order == mode) return zero;
    return random_bits(mode, j, c) % 4 == 0 ? zero : T{1};
  });
}

class Poisson : public FactorPrimitive {
 public:
  Poisson() : FactorPrimitive("cp_apr", 0) {}

  void refuse_unfit(std::string_view work, const Matrix& matrix,
                    const Problem& problem) const override {
    FactorPrimitive::refuse_unfit(work, matrix, problem);
    if (problem.k > highest_poisson_rank)
      throw Unsupported(fmt::format("{} takes ranks up to {}", work, highest_poisson_rank));
  }

  Reference reference(const ReferenceInput& input) const override {
    return expected_quotients(input);
  }

  /// Its quotients round, so the exact probes are among the sparse ones.
  const OperandSource& exact_probe(Dtype /*dtype*/) const override {
    static const auto source = ruled_operands([]<class T>(T, Index mode, Index j, Index c) {
      return random_bits(mode, j, c) % 2 == 0 ? T{1} : T{2};
    });
    return *source;
  }

  SparseProbes sparse_probes(const SparseInput& input, const Problem& problem,
                             const Processes& processes) const override {
    SparseProbes probes = FactorPrimitive::sparse_probes(input, problem, processes);
    const std::size_t order = input.tensor->order;
    for (Index turn = 0; turn<order; turn += problem.k> 1 ? problem.k - 1 : order)
      probes.push_back(unit_model(order, turn));
    return probes;
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    return static_cast<double>(input.tensor->nnz() * (input.tensor->order + 2)) *
           static_cast<double>(problem.k);
  }

  Index operand_bytes_read(const SparseInput& input, const Problem& problem, std::size_t operand,
                           std::size_t /*mode*/) const override {
    return input.tensor->used_slices[operand] * problem.row_bytes();
  }
};

}  // namespace

const Primitive& poisson_primitive() {
  static const Poisson primitive;
  return primitive;
}

}  // namespace spbench
