#pragma once

#include <map>

#include "measure/run_case.hpp"

namespace spbench {

/// The fingerprints of the cases that need not run again, by their names.
using DoneCases = std::map<std::string, std::optional<std::string>>;

/// Runs the cases on one matrix in as many rounds as the options say, and hands each record to the
/// observer once it is final. `blanks` are the records as they start, one for each case. Of a
/// case with steps, some records may be `done` already, and those are left out.
void run_rounds(const Bench& bench, const std::vector<Case>& cases,
                const std::vector<Record>& blanks, const DoneCases& done);

/// The order of the cases in a round. With several rounds it is shuffled. A user's plugins come
/// last, since one may crash.
std::vector<std::size_t> round_order(const std::vector<Case>& cases, int round,
                                     const RunOptions& options);

}  // namespace spbench
