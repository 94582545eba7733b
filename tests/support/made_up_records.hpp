// Records with chosen times, and the reports that they give.
#pragma once

#include <string>
#include <vector>

#include "report/compose.hpp"

namespace spbench::test {

/// An ok case of SpMV that took 60 ms longer to pack than `rows`. That and `mine` are variants of
/// csr.
Record reported(const std::string& tensor, const std::string& variant, double ms, int threads = 2);
/// Adds a `key=value` to its name.
Record with_option(Record record, const std::string& option);

std::vector<SavedResults> as_files(const std::vector<std::vector<Record>>& contents);
report::Document report_on(const std::vector<Record>& records,
                           const report::ReportOptions& options = {});
/// The records in one of `run`'s output forms.
std::string emitted(const std::string& form, const std::vector<Record>& records,
                    bool explains = false);

}  // namespace spbench::test
