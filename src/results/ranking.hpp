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

/// True for such a part that names an ordering.
bool is_reordering(const std::string& option);

/// Three significant digits, or all of those before the point.
std::string rounded(double number);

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
