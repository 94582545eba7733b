#include "kernels/primitives/spgemm/spgemm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "base/unsupported.hpp"
#include "base/wording.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/primitives/spgemm/csr.hpp"
#include "kernels/primitives/spgemm/slim.hpp"
#include "kernels/reference/reference.hpp"
#include "spbench/error.hpp"
#include "spbench/plugin.h"

namespace spbench {
namespace {

class Spgemm : public Primitive {
 public:
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function.
  Spgemm()
      : Primitive({.name = "spgemm",
                   .contracts = true,
                   .plugin_form = PluginForm{SPBENCH_SPGEMM, "csr", spgemm::reference_planner()}}) {
  }
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

  std::vector<Registration> kernels() const override {
    const auto on = [this](const char* format, const char* variant, const Planner& plan) {
      return Registration{format, {.name = variant, .kernels = {{this, plan}}}};
    };
    return {on("csr", "rows", spgemm::gustavson_planner(spgemm::Split::by_rows)),
            on("csr", "balanced", spgemm::gustavson_planner(spgemm::Split::by_products)),
            on("csr", "reference", spgemm::reference_planner()),
            on("slim", "slim", spgemm::slim_planner())};
  }

  void normalize(Problem& problem) const override {
    problem.layout = Layout::row;
    problem.transposes_operand = false;
  }

  void refuse_unfit(std::string_view work, const Matrix& /*matrix*/,
                    const Problem& problem) const override {
    if (is_complex(problem.dtype))
      throw Unsupported(fmt::format("{} takes real numbers, and not complex ones", work));
  }

  SparseInput input_from(const Matrix& matrix, const Problem& problem,
                         const Team& /*team*/) const override {
    return input_for(std::make_shared<Contraction>(matrix), problem);
  }

  std::vector<OperandSlot> operand_slots(const SparseInput& /*input*/,
                                         const Problem& /*problem*/) const override {
    return {};
  }
  void check_operands(const OperandSource& /*source*/, const Matrix& /*matrix*/,
                      const Problem& /*problem*/) const override {}

  Reference reference(const ReferenceInput& /*input*/) const override {
    throw std::logic_error("a sparse result has no fixed elements; check_product checks it");
  }

  double flops(const SparseInput& input, const Problem& /*problem*/) const override {
    return 2 * input.contraction->products();
  }
};

/// Names each way to leave one mode free in which the tensor times itself would fit even if dense.
std::string advice_on_modes(const Matrix& tensor, const Problem& problem) {
  std::vector<std::string> choices;
  for (std::size_t free = 0; free < tensor.order() && tensor.order() > 1; ++free) {
    const auto side = static_cast<double>(std::min(tensor.sizes[free], tensor.nnz()));
    const auto bytes_each = static_cast<double>(2 * (4 + problem.element_bytes()));
    if (side * side * bytes_each > static_cast<double>(memory::available())) continue;
    std::vector<int> columns;
    for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
      if ((mode == free) == tensor.is_transposed) columns.push_back(problem.mode_number(mode));
    }
    choices.push_back(fmt::format("--col-modes {}", fmt::join(columns, ",")));
  }
  if (choices.empty()) return "; 'spbench info --col-modes LIST' estimates it for other modes";
  return fmt::format("; the tensor times itself would fit with {}", fmt::join(choices, " or "));
}

}  // namespace

const Primitive& spgemm_primitive() {
  static const Spgemm primitive;
  return primitive;
}

double expected_bytes(const Contraction& contraction, Dtype dtype) {
  return contraction.expected_entries() * static_cast<double>(4 + element_bytes(dtype)) +
         static_cast<double>(contraction.first().rows.count * sizeof(Index));
}

void refuse_for_size(const Contraction& contraction, const Problem& problem,
                     const OutOfMemory& error) {
  throw ResourceError(
      fmt::format("{}; the product has about {:.3g} entries, from {:.3g} multiplications{}",
                  error.what(), contraction.expected_entries(), contraction.products(),
                  for_command_line(advice_on_modes(contraction.first(), problem))));
}

SparseInput input_for(const std::shared_ptr<Contraction>& contraction, const Problem& problem) {
  try {
    memory::require(expected_bytes(*contraction, problem.dtype), "the result");
  } catch (const OutOfMemory& error) {
    refuse_for_size(*contraction, problem, error);
  }
  if (contraction->free_axis().count > INT32_MAX)
    throw Unsupported("the result may have at most 2^31 - 1 columns that are not empty");
  contraction->arrange();
  require_values_to_fit(problem.dtype, contraction->second());
  return {contraction->first(), nullptr, contraction};
}

}  // namespace spbench
