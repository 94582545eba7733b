#include "kernels/formats/problem.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "base/choices.hpp"
#include "base/unsupported.hpp"

namespace spbench {

std::string Problem::parameter(std::string_view name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::vector<std::size_t> Problem::output_modes(std::size_t order) const {
  std::vector<std::size_t> modes(output_mode ? 1 : order);
  std::iota(modes.begin(), modes.end(), output_mode.value_or(0));
  for (const std::size_t mode : modes_left_out) std::erase(modes, mode);
  return modes;
}

Index Problem::product_width(std::size_t mode) const {
  Index width = 1;
  for (std::size_t other = 0; other < core.size(); ++other)
    width *= other == mode ? 1 : core[other];
  return core.empty() ? k : width;
}

Index Problem::cache(std::size_t level) const {
  constexpr std::array<Index, 3> typical{32 << 10, 1 << 20, 0};
  const bool is_known = level <= cache_bytes.size() && cache_bytes[level - 1] > 0;
  return is_known ? cache_bytes[level - 1] : typical.at(level - 1);
}

bool Problem::result_outgrows_caches(Index rows) const {
  return rows > (cache(2) * parts() + cache(3)) / 2 / row_bytes();
}

bool Problem::should_stream(Index rows, Index rows_abreast) const {
  const Index written = k == 1 ? rows_abreast * element_bytes() : row_bytes();
  const bool fills_lines = !result_by_columns() && written % cache_line_bytes == 0;
  return fills_lines && result_outgrows_caches(rows);
}

void require_values_to_fit(Dtype dtype, const Matrix& matrix) {
  if (const auto value = find_misfit(dtype, matrix)) {
    throw Unsupported(fmt::format("{} cannot hold the value {}{}", name_of(dtype), *value,
                                  is_integer(dtype) ? advice_on_values() : ""));
  }
}

void require_floating_point(std::string_view work, const Matrix& matrix, Dtype dtype) {
  if (!is_integer(dtype) && !is_complex(dtype)) return;
  throw Unsupported(fmt::format("{} runs in f64 and f32 only{}", work,
                                matrix.is_complex ? advice_on_values() : ""));
}

std::string advice_on_values() {
  return for_command_line("; '--values ones' replaces every value with 1");
}

}  // namespace spbench
