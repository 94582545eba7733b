#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/array_checks.hpp"
#include "api/choose_kernel.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "base/index.hpp"
#include "data/tensor/entries.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitive.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "spbench/array.hpp"
#include "spbench/error.hpp"
#include "spbench/options.hpp"
#include "spbench/prepare.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

void require_count_of(const std::vector<ConstArray>& factors, const std::vector<Index>& shape) {
  if (factors.size() == shape.size()) return;
  throw InputError(fmt::format("there are {} factors, but the tensor has {} modes", factors.size(),
                               shape.size()));
}

void require_factors(const std::vector<ConstArray>& factors, const std::vector<Index>& shape,
                     std::size_t mode, Array out, const Problem& problem) {
  require_count_of(factors, shape);
  api::require_array("the output", api::for_reading(out), problem.dtype, shape[mode],
                     problem.product_width(mode));
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other == mode) continue;
    const std::string name = fmt::format("factor {}", other);
    api::require_array(name, factors[other], problem.dtype, shape[other],
                       problem.factor_width(other));
    api::require_no_overlap(name, factors[other], out);
  }
}

std::shared_ptr<Prepared::State> prepare_modes(const Tensor& tensor, const Primitive& primitive,
                                               const PrepareOptions& options,
                                               std::optional<std::size_t> only_mode) {
  if (only_mode) api::require_mode(static_cast<std::int64_t>(*only_mode), tensor.order());
  // The caller's factors have a row for every index.
  const Problem problem{.output_mode = only_mode, .mode_compaction = Compaction::never};
  return api::prepare_state(
      tensor, primitive, api::settle_for_tensor(primitive.name, primitive, options, tensor.shape()),
      problem);
}

void apply_to_factors(Prepared::State& state, const std::vector<ConstArray>& factors,
                      std::size_t mode, Array out) {
  api::require_mode(static_cast<std::int64_t>(mode), state.matrix->order());
  if (const std::size_t own = state.problem().output_mode.value_or(mode); own != mode) {
    throw InputError(
        fmt::format("it was prepared for mode {} alone, so it cannot do mode {}", own, mode));
  }
  require_factors(factors, state.matrix->sizes, mode, out, state.problem());
  std::array<const void*, max_order> operands{};
  for (std::size_t i = 0; i < factors.size(); ++i)
    operands[i] = i == mode ? out.data : factors[i].data;

  const std::scoped_lock turn(state.turn);
  (*state.kernel)({std::span(operands).first(factors.size()), out.data, mode});
}

Index columns_in(Index elements, Index rows) {
  return std::max<Index>(elements / std::max<Index>(rows, 1), 1);
}

}  // namespace

const std::vector<std::uint64_t>& PreparedTensor::shape() const { return state().matrix->sizes; }

std::vector<std::uint64_t> PreparedTensor::ranks() const {
  std::vector<Index> all = state().problem().core;
  all.resize(shape().size(), k());
  return all;
}

PreparedMttkrp prepare_mttkrp(const Tensor& tensor, const PrepareOptions& options,
                              std::optional<std::size_t> only_mode) {
  return PreparedMttkrp(prepare_modes(tensor, mttkrp_primitive(), options, only_mode));
}

PreparedTtmc prepare_ttmc(const Tensor& tensor, const PrepareOptions& options,
                          std::optional<std::size_t> only_mode) {
  return PreparedTtmc(prepare_modes(tensor, ttmc_primitive(), options, only_mode));
}

void PreparedMttkrp::apply(const std::vector<ConstArray>& factors, std::size_t mode,
                           Array out) const {
  apply_to_factors(state(), factors, mode, out);
}

void PreparedTtmc::apply(const std::vector<ConstArray>& factors, std::size_t mode,
                         Array out) const {
  apply_to_factors(state(), factors, mode, out);
}

void mttkrp(const Tensor& tensor, const std::vector<ConstArray>& factors, std::size_t mode,
            Array out, int threads) {
  api::require_mode(static_cast<std::int64_t>(mode), tensor.order());
  const Index k = columns_in(out.size, tensor.shape()[mode]);
  require_factors(factors, tensor.shape(), mode, out, {.dtype = out.dtype, .k = k});
  prepare_mttkrp(tensor, {.k = k, .format = "coo", .threads = threads, .dtype = out.dtype}, mode)
      .apply(factors, mode, out);
}

void ttmc(const Tensor& tensor, const std::vector<ConstArray>& factors, std::size_t mode, Array out,
          int threads) {
  api::require_mode(static_cast<std::int64_t>(mode), tensor.order());
  require_count_of(factors, tensor.shape());
  std::vector<Index> core;
  for (const Index rows : tensor.shape())
    core.push_back(core.size() == mode ? 1 : columns_in(factors[core.size()].size, rows));
  require_factors(factors, tensor.shape(), mode, out, {.dtype = out.dtype, .core = core});
  prepare_ttmc(tensor, {.core = core, .format = "slim", .threads = threads, .dtype = out.dtype},
               mode)
      .apply(factors, mode, out);
}

}  // namespace spbench
