#include "base/deadline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spbench {

std::string timeout_reason(double seconds) {
  return fmt::format("it took longer than the --timeout of {} s", seconds);
}

void Deadline::enforce() const {
  if (has_passed()) throw Timeout(timeout_reason(seconds_.value_or(0)));
}

int Deadline::wait_ms(int most_ms) const {
  if (!seconds_) return most_ms;
  const double left_ms = std::ceil(*seconds_ * 1000 - time_.elapsed_ms());
  return static_cast<int>(std::clamp<double>(left_ms, 0, most_ms));
}

}  // namespace spbench
