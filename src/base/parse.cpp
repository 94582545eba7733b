#include "base/parse.hpp"

#include <algorithm>
#include <cmath>

namespace spbench {

std::uint64_t parse_size(const std::string& text) {
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lowercase(text.substr(unit_start));
  const std::size_t prefix =
      unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  const bool has_prefix = prefix != std::string::npos;
  const std::string suffix = unit.substr(has_prefix ? 1 : 0);
  if (unit_start == 0 || !(suffix.empty() || suffix == "b" || (has_prefix && suffix == "ib"))) {
    throw InputError(excerpt(text) + " is not a size, such as 512M or 8G");
  }
  const double bytes = std::ldexp(parse_number<double>(text.substr(0, unit_start)),
                                  has_prefix ? 10 * (static_cast<int>(prefix) + 1) : 0);
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
}

}  // namespace spbench
