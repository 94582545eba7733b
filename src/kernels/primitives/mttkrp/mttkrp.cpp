#include "kernels/primitives/mttkrp/mttkrp.hpp"

#include "kernels/primitives/factor_primitive.hpp"
#include "kernels/primitives/mttkrp/expected_product.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

class Mttkrp : public FactorPrimitive {
 public:
  Mttkrp() : FactorPrimitive("mttkrp", SPBENCH_MTTKRP) {}

  Reference reference(const ReferenceInput& input) const override {
    return expected_product(input);
  }

  double flops(const SparseInput& input, const Problem& problem) const override {
    return static_cast<double>(input.tensor->nnz() * input.tensor->order) *
           static_cast<double>(problem.k);
  }
};

}  // namespace

const Primitive& mttkrp_primitive() {
  static const Mttkrp primitive;
  return primitive;
}

}  // namespace spbench
