// Reading back what `run` saved as CSV, JSON or JSON Lines, and Google Benchmark's JSON.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "spbench/observer.hpp"

namespace spbench {

inline constexpr std::string_view google_benchmark_form = "gbench";

struct SavedResults {
  std::string source;     ///< What messages call it.
  std::string_view form;  ///< As `--emit` names it; empty for an empty file.
  std::vector<Record> records;
  std::optional<Environment> environment;
  std::set<std::string> unknown_fields;
  bool is_torn = false;  ///< It ends inside a record, which is left out.
  /// A CSV that ends without a line break: whole from an editor, but cut from a killed run.
  bool lacks_last_break = false;
};

std::vector<Record> records_of(const std::vector<SavedResults>& files);

/// Goes by the content. Fields that this release does not know are passed over. Throws InputError,
/// with the line.
SavedResults parse_results(std::string_view text, const std::string& source);

/// Each path is a file, or a folder whose result files count, with those below it. They must hold a
/// record between them. Warns of a torn file.
std::vector<SavedResults> read_results(const std::vector<std::string>& paths, Observer& observer);

}  // namespace spbench
