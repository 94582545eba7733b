#include "ops/spmv/spmv.hpp"

#include "ops/spmm/spmm.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

class Spmv : public MatrixProduct {
 public:
  Spmv()
      : MatrixProduct(
            {.id = Op::spmv, .name = "spmv", .other_name = "ttv", .spreads_over_ranks = true},
            SPBENCH_SPMV) {}

  std::optional<Variant> own_entry(const Variant& variant) const override {
    if (variant.splits_dense_columns) return std::nullopt;
    return MatrixProduct::own_entry(variant);
  }

  std::string why_not(const Variant& variant) const override {
    if (!variant.splits_dense_columns) return MatrixProduct::why_not(variant);
    return "it splits the dense columns, so it needs --op spmm";
  }

  void normalize(Problem& problem) const override { problem.layout = Layout::row; }
};

}  // namespace

const Operation& spmv_operation() {
  static const Spmv operation;
  return operation;
}

}  // namespace spbench
