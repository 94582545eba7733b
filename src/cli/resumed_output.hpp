#pragma once

#include <string>

#include "results/emitter.hpp"
#include "results/saved_results.hpp"

namespace spbench::cli {

/// The whole records of an output, which need not exist. Throws InputError if writing them back in
/// that form would lose anything.
SavedResults read_to_resume(const std::string& output, const EmitForm& form);

/// False if the output is absent or empty, or is known to have no timed record.
bool holds_results(const std::string& output, const EmitForm& form);

}  // namespace spbench::cli
