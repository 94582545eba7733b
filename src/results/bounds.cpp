#include "results/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "results/ranking.hpp"

namespace spbench {
namespace {

enum CausePlace : std::size_t { streaming, scattered, imbalance, overhead, the_rest };

}  // namespace

const Cause& TimeSplit::largest() const {
  return causes.at(static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin()));
}

std::string TimeSplit::verdict() const {
  std::string words = largest().words;
  if (&largest() != &causes[the_rest]) return words;
  if (!shares[streaming]) words += ", or bytes streamed";
  if (!shares[scattered]) words += ", or scattered reads";
  if (!shares[imbalance]) words += ", or imbalance";
  return words;
}

std::string TimeSplit::advice() const {
  return verdict() == largest().words ? largest().remedy
                                      : "Not every cause can be measured for this case.";
}

std::optional<double> share_of_peak(const Record& record) {
  constexpr double most_credible = 1.5;
  const double share = record.limit_ms.value_or(0) / record.compute_ms.value_or(0);
  return share > 0 && share <= most_credible ? std::optional(share) : std::nullopt;
}

std::optional<TimeSplit> split_time(const Record& record) {
  if (!is_timed(record) || !(record.limit_ms > 0)) return std::nullopt;
  const double whole_ms = record.compute_ms.value_or(1);
  TimeSplit split;
  // The threads' shares were measured on the kernel itself, so they come first. The limits are the
  // times of other code, and can only account for what is left.
  double left = 1;
  const auto take = [&](CausePlace cause, double share) {
    const double taken = std::isnan(share) ? 0 : std::clamp(share, 0.0, left);
    split.shares.at(cause) = taken;
    left -= taken;
  };
  if (record.overhead_share) take(overhead, *record.overhead_share);
  if (record.waiting_share || (record.threads == 1 && !record.ranks && !record.gpu))
    take(imbalance, record.waiting_share.value_or(0));
  if (const std::optional<double> streamed = share_of_peak(record)) {
    // The limit's pass starts and joins the threads too.
    take(streaming, *streamed - split.shares[overhead].value_or(0));
    if (record.gather_limit_ms) take(scattered, *record.gather_limit_ms / whole_ms - *streamed);
  }
  take(the_rest, left);
  return split;
}

}  // namespace spbench
