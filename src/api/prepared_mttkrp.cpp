#include <fmt/format.h>

#include <array>

#include "api/array_checks.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench {
namespace {

void require_factors(const std::vector<ConstArray>& factors, const std::vector<Index>& shape,
                     std::size_t mode, Array out, Dtype dtype, Index k) {
  if (factors.size() != shape.size()) {
    throw InputError(fmt::format("there are {} factors, but the tensor has {} modes",
                                 factors.size(), shape.size()));
  }
  api::require_array("the output", api::for_reading(out), dtype, shape[mode], k);
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other == mode) continue;
    const std::string name = fmt::format("factor {}", other);
    api::require_array(name, factors[other], dtype, shape[other], k);
    api::require_no_overlap(name, factors[other], out);
  }
}

}  // namespace

PreparedMttkrp prepare_mttkrp(const Tensor& tensor, const PrepareOptions& options,
                              std::optional<std::size_t> only_mode) {
  if (!options.col_modes.empty() || options.transpose ||
      options.compaction != Compaction::automatic || options.layout != Layout::row)
    throw InputError("col_modes, transpose, compaction and layout do not apply to mttkrp");
  if (only_mode) api::require_mode(static_cast<std::int64_t>(*only_mode), tensor.order());
  // The caller's factors have a row for every index.
  const Problem problem{.output_mode = only_mode, .mode_compaction = Compaction::never};
  return PreparedMttkrp(api::prepare_state(tensor, mttkrp_primitive(), options, problem));
}

const std::vector<std::uint64_t>& PreparedMttkrp::shape() const { return state().matrix->sizes; }

void PreparedMttkrp::apply(const std::vector<ConstArray>& factors, std::size_t mode,
                           Array out) const {
  api::require_mode(static_cast<std::int64_t>(mode), shape().size());
  if (const std::size_t own = state().problem().output_mode.value_or(mode); own != mode) {
    throw InputError(
        fmt::format("it was prepared for mode {} alone, so it cannot do mode {}", own, mode));
  }
  require_factors(factors, shape(), mode, out, dtype(), k());
  std::array<const void*, max_order> operands{};
  for (std::size_t i = 0; i < factors.size(); ++i)
    operands[i] = i == mode ? out.data : factors[i].data;

  const std::scoped_lock turn(state().turn);
  (*state().kernel)({std::span(operands).first(factors.size()), out.data, mode});
}

void mttkrp(const Tensor& tensor, const std::vector<ConstArray>& factors, std::size_t mode,
            Array out, int threads) {
  api::require_mode(static_cast<std::int64_t>(mode), tensor.order());
  const Index k = std::max<Index>(out.size / std::max<Index>(tensor.shape()[mode], 1), 1);
  require_factors(factors, tensor.shape(), mode, out, out.dtype, k);
  prepare_mttkrp(tensor, {.k = k, .format = "coo", .threads = threads, .dtype = out.dtype}, mode)
      .apply(factors, mode, out);
}

}  // namespace spbench
