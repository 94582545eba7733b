#pragma once

#include "report/document.hpp"
#include "report/standings.hpp"

namespace spbench::report {

/// A kernel that takes no more than this many times as long as another is close to it.
inline constexpr double lag_worth_telling = 1.1;

Table winners_table(const Comparison& comparison);
Table times_table(const Comparison& comparison, const std::vector<Standing>& standings);
Table bounds_table(const Comparison& comparison);
/// For each plugin that `--plugin-param` swept.
std::vector<Table> settings_tables(const Comparison& comparison);

/// The break-even count, or "never".
Cell repay_cell(const std::optional<Payback>& payback);

// These put a mark on a figure that rests on a noisy time, and explain it in the table's footnote.
std::string with_noise_mark(std::string figure, bool is_uncertain, Table& table);
std::string time_text(const Record& record, Table& table);
std::string speed_up_text(const Record& other, const Record& record, Table& table);

/// For an answer: how many of the compared times are noisy, if any.
std::optional<std::string> describe_noise(const Comparison& comparison);

}  // namespace spbench::report
