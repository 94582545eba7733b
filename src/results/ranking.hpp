// Who won among the records of one workload: one matrix, operation, k, dtype and device.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

/// "csr/rows", or "slim" where the variant has its format's name.
std::string kernel_label(const Record& record);

/// The `key=value` parts of its name.
std::set<std::string> options_of(const Record& record);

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

/// True for the record of one step of a case, such as gcn/sparse.
bool is_step(const Record& record);

/// Three significant digits, or all of those before the point.
std::string rounded(double number);

/// "63%", or nothing.
std::string percent(const std::optional<double>& fraction);

/// "1,204", or nothing.
std::string whole_number(const std::optional<double>& count);

/// True if the two medians' intervals overlap.
bool is_within_noise(const Record& a, const Record& b);

/// A case may have found its kernel compiled by one on fewer threads. This is the one that took
/// longest to compile it among the `siblings`, which are the cases of the same workload.
const Record& compiling_case(const Record& record, std::span<const Record> siblings);

/// When the time that a case saves over the baseline has made up for its preparation.
struct Payback {
  Payback(const Record& record, const Record& baseline, std::span<const Record> siblings);

  double setup_ms;  ///< Reordering, packing and compiling.
  bool was_cached;  ///< No case compiled the kernel, so the time is that of loading it.
  std::optional<std::uint64_t> calls;  ///< Empty unless it is faster than the baseline.
};

/// The fastest of the right ones, or null.
const Record* find_winner(std::span<const Record> records);

/// The variant that was `asked` for, or else the usual baseline of this record's operation.
std::string baseline_for(const Record& record, const std::string& asked);
std::string baseline_help();

/// The baseline's time over this record's, at equal threads.
std::optional<double> speed_up(const Record& record, std::span<const Record> records,
                               const std::string& baseline);

/// The time of the same case without its ordering, over its own.
std::optional<double> gain_from_reordering(const Record& record, std::span<const Record> records);

/// Sentences: who won and how, by how much, and after how many calls that has paid.
std::vector<std::string> describe_winner(std::span<const Record> records,
                                         const std::string& baseline);

}  // namespace spbench
