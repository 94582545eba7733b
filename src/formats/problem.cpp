#include "formats/problem.hpp"

#include <fmt/format.h>

#include <array>

#include "base/choices.hpp"

namespace spbench {

std::string Problem::parameter(std::string_view name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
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
    throw Unsupported(
        fmt::format("{} cannot hold the value {}{}", name_of(dtype), *value,
                    is_integer(dtype) ? "; '--values ones' replaces every value with 1" : ""));
  }
}

}  // namespace spbench
