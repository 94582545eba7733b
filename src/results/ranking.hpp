// Who won among the records of one comparison: one matrix, operation, k, dtype and device.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

/// "csr/rows", or "slim" where the variant has its format's name.
std::string format_and_variant(const Record& record);

/// False for a library, a plugin or another program.
bool is_own_kernel(const Record& record);
/// What a table or a figure calls the kernel: "csr/rows", "alto (spbench's own)", or for code that
/// is not ours "mkl" and "splatt (self-reported)".
std::string kernel_label(const Record& record);

/// "self-reported", "unchecked", both, or nothing for a time that spbench has taken and checked.
std::string caveats_of(const Record& record);
/// Adds them in brackets.
std::string with_caveats(const std::string& text, const Record& record);
inline constexpr const char* caveats_legend =
    "A self-reported time is from the program's own clock. An unchecked one has no result that "
    "spbench could verify.";

/// The `key=value` parts of its name.
std::set<std::string> options_of(const Record& record);

/// The value in its part `key=value`, if it has one.
std::optional<std::string> option_value(const Record& record, const std::string& key);

/// Those parts that all the records have. There must be a record.
std::set<std::string> shared_options(std::span<const Record> records);

/// True for such a part that names an ordering.
bool is_reordering(const std::string& option);

/// That part of its name, or nothing.
std::string reordering_of(const Record& record);

/// It is ok, and has a time.
bool is_timed(const Record& record);
/// Wrong or failed.
bool is_fault(const Record& record);

/// The first line of its reason, which may go on with a compiler's output.
std::string short_reason(const Record& record);

/// True for the record of one step of a case, such as gcn/sparse.
bool is_step(const Record& record);

/// Three significant digits, or all of those before the point.
std::string rounded(double number);

/// "63%", or nothing.
std::string percent(const std::optional<double>& fraction);

/// "1,204", or nothing.
std::string whole_number(const std::optional<double>& count);

/// "+12.5%" for 1.125.
std::string percent_change(double ratio, int decimals);

/// How two times differ. It is a tie if they are close and their intervals overlap, and unclear if
/// they are far apart and yet their intervals overlap.
enum class Gap { clear, tie, unclear };
Gap gap_between(const Record& a, const Record& b);

inline constexpr double noise_worth_marking = 0.25;
bool is_noisy(const Record& record);

/// Reordering, packing and assembling, if the record has them. Compiling is left out: a kernel is
/// compiled once and then cached, so which case pays for that is an accident.
std::optional<double> setup_ms(const Record& record);

/// When the time that a case saves over the baseline has made up for its longer set-up.
struct Payback {
  double extra_setup_ms;
  std::optional<std::uint64_t> calls{};  ///< Empty unless it is faster than the baseline.
};

/// Empty unless both set-ups are known and the times clearly differ.
std::optional<Payback> payback_of(const Record& record, const Record& baseline);

/// The fastest of the right ones, or null.
const Record* find_winner(std::span<const Record> records);

/// The variant that was `asked` for, or else the usual baseline of these records' operation. There
/// must be a record.
std::string baseline_for(std::span<const Record> records, const std::string& asked);
std::string baseline_help();

/// True if `name` is the record's variant, with or without its format in front.
bool is_named(const Record& record, const std::string& name);

/// `name`, unless no record has it and it is a format's, such as csr: then its default variant.
std::string variant_meant(const std::string& name, std::span<const Record> records);

/// The variant's fastest setting on these threads, without an ordering or else under its first one.
/// Null if it was not timed.
const Record* find_baseline(std::span<const Record* const> records, const std::string& variant,
                            int threads);

/// The baseline's time over this record's, at equal threads.
std::optional<double> speed_up(const Record& record, std::span<const Record> records,
                               const std::string& baseline);

/// The time of the same case without its ordering, over its own.
std::optional<double> gain_from_reordering(const Record& record, std::span<const Record> records);

/// Sentences: who won and how, by how much, and after how many calls that has paid.
std::vector<std::string> describe_winner(std::span<const Record> records,
                                         const std::string& baseline);

}  // namespace spbench
