#pragma once

#include "report/document.hpp"
#include "report/standings.hpp"

namespace spbench::report {

/// A kernel that takes no more than this many times as long as another is close to it.
inline constexpr double lag_worth_telling = 1.1;

Table winners_table(const Workload& workload, const std::string& baseline);
Table times_table(const Workload& workload, const std::vector<Standing>& standings);
Table bounds_table(const Workload& workload);
/// For each plugin that `--plugin-param` swept.
std::vector<Table> settings_tables(const Workload& workload);

/// The break-even count, or "never". It gives the table a footnote if the count needs one.
Cell repay_cell(const std::optional<Payback>& payback, Table& table);

}  // namespace spbench::report
