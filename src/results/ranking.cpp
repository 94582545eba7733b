#include "results/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/text.hpp"

namespace spbench {
namespace {

bool is_timed(const Record& record) { return record.status == Status::ok && record.compute_ms > 0; }

const Record* find_baseline(std::span<const Record> records, const std::string& variant,
                            int threads) {
  const auto found = std::ranges::find_if(records, [&](const Record& record) {
    return is_timed(record) && record.variant == variant && record.threads == threads;
  });
  return found == records.end() ? nullptr : &*found;
}

std::string baseline_label(const Record& baseline) {
  return baseline.variant == "rows" ? "plain CSR" : kernel_label(baseline);
}

/// The winner may have found its kernel cached by an earlier case, which paid for compiling it.
const Record& compiling_case(const Record& winner, std::span<const Record> records) {
  const auto found = std::ranges::find_if(records, [&](const Record& record) {
    return record.variant == winner.variant && record.compile_cached == false;
  });
  return winner.compile_cached == true && found != records.end() ? *found : winner;
}

std::string describe_payback(const Record& winner, const Record& baseline,
                             std::span<const Record> records) {
  const Record& compiled = compiling_case(winner, records);
  const double cost = winner.pack_ms.value_or(0) + compiled.compile_ms.value_or(0);
  const double calls = std::ceil(cost / (*baseline.compute_ms - *winner.compute_ms));
  return fmt::format(
      "Its packing and {} ({} ms) have paid for themselves after {}.",
      compiled.compile_cached == true ? "loading from the kernel cache" : "compiling",
      rounded(cost), counted(static_cast<std::uint64_t>(calls), "call", "calls"));
}

}  // namespace

std::string kernel_label(const Record& record) {
  return record.format == record.variant ? record.format : record.format + '/' + record.variant;
}

std::set<std::string> options_of(const Record& record) {
  std::set<std::string> options;
  std::istringstream tail(record.options.value_or(""));
  for (std::string option; std::getline(tail, option, '/');) options.insert(option);
  return options;
}

std::string rounded(double number) {
  const int magnitude = number > 0 ? static_cast<int>(std::floor(std::log10(number))) : 2;
  return fmt::format("{:.{}f}", number, std::clamp(2 - magnitude, 0, 7));
}

const Record* find_winner(std::span<const Record> records) {
  const Record* winner = nullptr;
  for (const Record& record : records) {
    if (is_timed(record) && (winner == nullptr || record.compute_ms < winner->compute_ms)) {
      winner = &record;
    }
  }
  return winner;
}

std::optional<double> speed_up(const Record& record, std::span<const Record> records,
                               const std::string& baseline) {
  const Record* base = find_baseline(records, baseline, record.threads);
  if (base == nullptr || !is_timed(record)) return std::nullopt;
  return *base->compute_ms / *record.compute_ms;
}

std::vector<std::string> describe_winner(std::span<const Record> records,
                                         const std::string& baseline) {
  const Record* winner = find_winner(records);
  if (winner == nullptr) return {"No case gave a right result."};
  const std::string threads =
      counted(static_cast<std::uint64_t>(winner->threads), "thread", "threads");
  std::vector<std::string> lines{
      fmt::format("Fastest: {} on {}, {} ms a call{}.", kernel_label(*winner), threads,
                  rounded(*winner->compute_ms), winner->detail ? ", with " + *winner->detail : "")};

  const Record* base = find_baseline(records, baseline, winner->threads);
  if (base == nullptr) {
    lines.push_back(fmt::format("For its speed-up, the run needs the variant {} on {} too.",
                                baseline, threads));
  } else if (base->compute_ms > winner->compute_ms) {
    const bool overlaps = winner->compute_hi_ms && base->compute_lo_ms &&
                          *winner->compute_hi_ms >= *base->compute_lo_ms;
    lines.push_back(fmt::format("That is {:.2f} times as fast as {} on {}{}.",
                                *base->compute_ms / *winner->compute_ms, baseline_label(*base),
                                threads, overlaps ? ", which is within the noise" : ""));
    if (!overlaps) lines.push_back(describe_payback(*winner, *base, records));
  } else if (std::ranges::any_of(records, [&](const Record& record) {
               return is_timed(record) && record.variant != baseline;
             })) {
    lines.push_back(fmt::format("Nothing here beats {}.", baseline_label(*base)));
  }
  return lines;
}

}  // namespace spbench
