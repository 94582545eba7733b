#pragma once

#include <string>

#include "spbench/record.hpp"

namespace spbench {

/// Adds the words that the record's detail lacks, each after `prefix`.
void add_detail(Record& record, const std::string& words, const std::string& prefix = "");

}  // namespace spbench
