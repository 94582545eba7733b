#include "results/ranking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

constexpr const char* matrix_baseline = "rows";
constexpr const char* tensor_baseline = "csf";

/// Adds its ordering, and the options that tell it from the other records.
std::string with_setting(const std::string& label, const Record& record,
                         std::span<const Record> records) {
  std::set<std::string> own = options_of(record);
  for (const std::string& option : shared_options(records)) {
    if (!is_reordering(option)) own.erase(option);
  }
  return own.empty() ? label : fmt::format("{} ({})", label, fmt::join(own, " "));
}

std::string baseline_label(const Record& baseline, std::span<const Record> records) {
  return with_setting(baseline.variant == matrix_baseline ? "plain CSR" : kernel_label(baseline),
                      baseline, records);
}

std::string describe_payback(const Payback& payback) {
  if (payback.calls == 0U) return "Its set-up takes no longer, so it is ahead from the first call.";
  return fmt::format("Its set-up takes {} ms longer, which is repaid after {}.",
                     rounded(payback.extra_setup_ms),
                     counted(payback.calls.value_or(0), "call", "calls"));
}

/// Null unless spbench's own code did the work.
const Format* own_format_of(const Record& record) {
  for (const auto& [format, variant, device] : registered_kernels()) {
    if (format->name == record.format && variant->name == record.variant && variant->is_own() &&
        !cuda::is_cusparse(*variant))
      return format;
  }
  return nullptr;
}

std::vector<const Record*> pointers_to(std::span<const Record> records) {
  std::vector<const Record*> pointers;
  for (const Record& record : records) pointers.push_back(&record);
  return pointers;
}

}  // namespace

std::optional<double> setup_ms(const Record& record) {
  if (!record.pack_ms || !record.assemble_ms ||
      (!record.reorder_ms && !reordering_of(record).empty()))
    return std::nullopt;
  return record.reorder_ms.value_or(0) + *record.pack_ms + *record.assemble_ms;
}

std::optional<Payback> payback_of(const Record& record, const Record& baseline) {
  const std::optional<double> own = setup_ms(record);
  const std::optional<double> other = setup_ms(baseline);
  if (!own || !other || gap_between(record, baseline) != Gap::clear) return std::nullopt;
  Payback payback{std::max(*own - *other, 0.0)};
  const double saved_ms = baseline.compute_ms.value_or(0) - record.compute_ms.value_or(0);
  const double count = std::ceil(payback.extra_setup_ms / saved_ms);
  if (saved_ms > 0 && count < 1e18) payback.calls = static_cast<std::uint64_t>(count);
  return payback;
}

Gap gap_between(const Record& a, const Record& b) {
  // A disturbance only ever adds time, so a few very slow samples say nothing of the kernel.
  constexpr double widest_tie = 1.5;
  const auto [fast, slow] = std::minmax(
      a, b, [](const Record& x, const Record& y) { return x.compute_ms < y.compute_ms; });
  const double reach_ms = widest_tie * fast.compute_ms.value_or(0);
  if (fast.compute_ms == slow.compute_ms) return Gap::tie;
  if (!fast.compute_hi_ms || !slow.compute_lo_ms ||
      *slow.compute_lo_ms > std::min(*fast.compute_hi_ms, reach_ms))
    return Gap::clear;
  return slow.compute_ms <= reach_ms ? Gap::tie : Gap::unclear;
}

bool is_noisy(const Record& record) { return relative_spread(record) > noise_worth_marking; }

bool is_named(const Record& record, const std::string& name) {
  return record.variant == name || record.format + '/' + record.variant == name;
}

std::string variant_meant(const std::string& name, std::span<const Record> records) {
  if (std::ranges::any_of(records, [&](const Record& record) { return is_named(record, name); }))
    return name;
  const auto usual = std::ranges::find(
      registered_kernels(), name, [](const KernelChoice& kernel) { return kernel.format->name; });
  return usual == registered_kernels().end() ? name : std::string(usual->variant->name);
}

const Record* find_baseline(std::span<const Record* const> records, const std::string& variant,
                            int threads) {
  const auto rank = [](const Record* record) {
    return std::pair(reordering_of(*record), record->compute_ms);
  };
  const Record* found = nullptr;
  for (const Record* record : records) {
    if (is_timed(*record) && is_named(*record, variant) && record->threads == threads &&
        (found == nullptr || rank(record) < rank(found)))
      found = record;
  }
  return found;
}

std::string whole_number(const std::optional<double>& count) {
  return count >= 0 && count < 1e19
             ? with_commas(static_cast<std::uint64_t>(std::round(count.value_or(0))))
             : "";
}

std::string percent(const std::optional<double>& fraction) {
  return fraction ? fmt::format("{:.0f}%", *fraction * 100) : "";
}

std::string percent_change(double ratio, int decimals) {
  constexpr double widest_in_full = 1e4;
  if (!(ratio < widest_in_full)) return fmt::format("{:+.1e}%", ratio * 100);
  return fmt::format("{:+.{}f}%", (ratio - 1) * 100, decimals);
}

std::string caveats_of(const Record& record) {
  std::vector<std::string_view> caveats;
  if (record.timed_by == timed_by_itself) caveats.emplace_back("self-reported");
  if (record.checked == false) caveats.emplace_back("unchecked");
  return fmt::to_string(fmt::join(caveats, ", "));
}

std::string with_caveats(const std::string& text, const Record& record) {
  const std::string caveats = caveats_of(record);
  return caveats.empty() ? text : fmt::format("{} ({})", text, caveats);
}

bool is_own_kernel(const Record& record) { return own_format_of(record) != nullptr; }

std::string kernel_label(const Record& record) {
  if (const Format* format = own_format_of(record))
    return format_and_variant(record) + (format->has_namesake ? " (spbench's own)" : "");
  return with_caveats(record.variant.empty() ? record.format : record.variant, record);
}

std::string format_and_variant(const Record& record) {
  return record.format == record.variant ? record.format : record.format + '/' + record.variant;
}

std::set<std::string> options_of(const Record& record) {
  if (!record.options) return {};
  const std::vector<std::string> parts = split_at(*record.options, '/');
  return {parts.begin(), parts.end()};
}

std::optional<std::string> option_value(const Record& record, const std::string& key) {
  return find_setting(record.options.value_or(""), '/', key);
}

std::set<std::string> shared_options(std::span<const Record> records) {
  std::set<std::string> shared = options_of(records.front());
  for (const Record& record : records) {
    std::erase_if(shared,
                  [own = options_of(record)](const auto& option) { return !own.contains(option); });
  }
  return shared;
}

bool is_reordering(const std::string& option) { return option.starts_with("reorder="); }

std::string reordering_of(const Record& record) {
  const auto method = option_value(record, "reorder");
  return method ? "reorder=" + *method : "";
}

bool is_timed(const Record& record) { return record.status == Status::ok && record.compute_ms > 0; }

bool is_fault(const Record& record) {
  return record.status == Status::wrong || record.status == Status::failed;
}

std::string short_reason(const Record& record) {
  return split_at(record.reason.value_or("no reason is given"), '\n').front();
}

bool is_step(const Record& record) { return record.op.find('/') != std::string::npos; }

std::string rounded(double number) {
  if (!(std::abs(number) < 1e15)) return fmt::format("{:.3g}", number);
  const int magnitude = number > 0 ? static_cast<int>(std::floor(std::log10(number))) : 2;
  return fmt::format("{:.{}f}", number, std::clamp(2 - magnitude, 0, 9));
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

std::string baseline_for(std::span<const Record> records, const std::string& asked) {
  if (!asked.empty()) return variant_meant(asked, records);
  for (const char* usual : {matrix_baseline, tensor_baseline}) {
    if (std::ranges::count(records, usual, &Record::variant) > 0) return usual;
  }
  // An operation that keeps the tensor's modes has a rank, and no matrix.
  const Record& any = records.front();
  return any.k && any.nnz && !any.rows && !any.cols ? tensor_baseline : matrix_baseline;
}

std::string baseline_help() {
  return fmt::format(
      "The variant that speed-ups are measured against "
      "[{}, which is plain CSR; {} for the operations on a whole tensor]",
      matrix_baseline, tensor_baseline);
}

std::optional<double> speed_up(const Record& record, std::span<const Record> records,
                               const std::string& baseline) {
  const Record* base = find_baseline(pointers_to(records), baseline, record.threads);
  if (base == nullptr || !is_timed(record)) return std::nullopt;
  return *base->compute_ms / *record.compute_ms;
}

std::optional<double> gain_from_reordering(const Record& record, std::span<const Record> records) {
  if (!record.reorder_ms || !is_timed(record)) return std::nullopt;
  std::set<std::string> options = options_of(record);
  options.erase(reordering_of(record));
  const auto plain = std::ranges::find_if(records, [&](const Record& other) {
    return is_timed(other) && other.variant == record.variant && other.threads == record.threads &&
           options_of(other) == options;
  });
  if (plain == records.end()) return std::nullopt;
  return *plain->compute_ms / *record.compute_ms;
}

std::vector<std::string> describe_winner(std::span<const Record> records,
                                         const std::string& baseline) {
  const Record* winner = find_winner(records);
  if (winner == nullptr) return {"No case has a time to show."};
  const std::string place =
      winner->gpu ? "the GPU"
                  : counted(static_cast<std::uint64_t>(winner->threads), "thread", "threads");
  std::vector<std::string> lines{fmt::format(
      "Fastest: {} on {}, {} ms a call{}{}.", with_setting(kernel_label(*winner), *winner, records),
      place, rounded(*winner->compute_ms), is_noisy(*winner) ? " (noisy)" : "",
      winner->detail ? ", with " + *winner->detail : "")};

  const Record* base = find_baseline(pointers_to(records), baseline, winner->threads);
  if (base == nullptr) {
    lines.push_back(
        fmt::format("There is no speed-up to show, since the baseline {} was not timed on {}.",
                    baseline, place));
  } else if (base->compute_ms > winner->compute_ms) {
    const Gap gap = gap_between(*winner, *base);
    lines.push_back(fmt::format("That is {:.2f} times as fast as {} on {}{}.",
                                *base->compute_ms / *winner->compute_ms,
                                baseline_label(*base, records), place,
                                gap == Gap::clear ? ""
                                : gap == Gap::tie ? ", which is within the noise"
                                                  : ", but the times are too noisy to trust that"));
    if (const auto payback = payback_of(*winner, *base); payback && payback->calls)
      lines.push_back(describe_payback(*payback));
  } else if (std::ranges::any_of(records, [&](const Record& record) {
               return is_timed(record) && !is_named(record, baseline);
             })) {
    lines.push_back(fmt::format("Nothing here beats {}.", baseline_label(*base, records)));
  }
  return lines;
}

}  // namespace spbench
