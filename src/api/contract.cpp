#include <fmt/format.h>

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/tensor_data.hpp"
#include "base/index.hpp"
#include "base/system/team.hpp"
#include "base/text.hpp"
#include "bench/check/product_check.hpp"
#include "data/io/write/write_tensor.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/entries.hpp"
#include "data/tensor/flatten.hpp"
#include "data/tensor/matrix.hpp"
#include "data/tensor/raw_tensor.hpp"
#include "kernels/primitives/spgemm/sparse_product.hpp"
#include "spbench/contract.hpp"
#include "spbench/error.hpp"
#include "spbench/options.hpp"
#include "spbench/prepare.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

/// For each summed mode of the first tensor, ascending, that of the second.
std::map<std::size_t, std::size_t> pair_modes(const Tensor& a, const std::vector<int>& a_modes,
                                              const Tensor& b, const std::vector<int>& b_modes) {
  if (a_modes.size() != b_modes.size()) {
    throw InputError(
        fmt::format("the sum is over {} of the first tensor, but over {} of the second",
                    counted(a_modes.size(), "mode", "modes"), b_modes.size()));
  }
  std::map<std::size_t, std::size_t> pairs;
  for (std::size_t i = 0; i < a_modes.size(); ++i) {
    api::require_mode(a_modes[i], a.order());
    api::require_mode(b_modes[i], b.order());
    if (!pairs.emplace(a_modes[i], b_modes[i]).second)
      throw InputError(fmt::format("mode {} of the first tensor is named twice", a_modes[i]));
  }
  const std::size_t order = a.order() + b.order() - 2 * pairs.size();
  if (pairs.size() <= b.order() && order > max_order)
    throw InputError(
        fmt::format("the result would have {} modes, of at most {}", order, max_order));
  return pairs;
}

Dtype common_type(Dtype a, Dtype b) {
  if (is_complex(a) || is_complex(b)) return Dtype::c128;
  if (is_integer(a) && is_integer(b)) return Dtype::i64;
  return a == b ? a : Dtype::f64;
}

Matrix gather(EntryView view) {
  const bool is_number = view.sizes.empty();
  if (is_number) view.sizes = {1};
  const auto read = [&](Range range, Entries& entries) {
    view.read(range, entries);
    if (is_number) entries.coordinates.emplace_back(range.size(), 0);
  };
  return flatten(gather_tensor(view.sizes, false, view.count, read), {});
}

}  // namespace

Tensor contract(const Tensor& a, const std::vector<int>& a_modes, const Tensor& b,
                const std::vector<int>& b_modes, const ContractOptions& options) {
  const PrepareOptions asked{.format = options.format,
                             .threads = options.threads,
                             .dtype = options.dtype.value_or(common_type(a.dtype(), b.dtype())),
                             .compiler = options.compiler};
  auto result = std::make_shared<Tensor::Data>(Tensor::Data{{}, *asked.dtype});
  api::on_own_thread(options.poll, options.threads, [&] {
    std::vector<std::size_t> summed;
    Partner partner{&b.contents()->matrix};
    for (const auto& [own, other] : pair_modes(a, a_modes, b, b_modes)) {
      summed.push_back(own);
      partner.modes.push_back(other);
    }
    const Matrix& own = a.contents()->matrix;
    std::optional<Matrix> reflattened;
    if (summed != own.columns.modes) reflattened = with_column_modes(own, summed);
    const Matrix& first = reflattened ? *reflattened : own;
    if (partner.tensor == &own) partner.tensor = &first;
    require_matching_modes(first, partner);

    SparseProduct product(api::choose_contraction(first, partner, asked));
    {
      const Team team(product.kernel().problem().threads, Binding::none);
      product.multiply();
    }
    api::require_right(product.kernel(), check_product(product));
    result->matrix = gather(product.view());
  });
  return Tensor(std::move(result));
}

}  // namespace spbench
