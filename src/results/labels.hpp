// The record's field `labels`, such as `branch=main commit=abc123`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "spbench/record.hpp"

namespace spbench {

using Labels = std::map<std::string, std::string>;

/// A label that has blanks or quotes in it is quoted as a shell would want it.
std::optional<std::string> spell_labels(const Labels& labels);
/// Throws InputError if a quote is not closed.
Labels labels_of(const Record& record);

}  // namespace spbench
