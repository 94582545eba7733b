#pragma once

#include <string>

#include "spbench/run.hpp"

namespace spbench {

/// Throws InputError if the options contradict each other or are out of range.
void validate(const RunOptions& options);
void validate(const Batch& batch);

/// The part of that which needs no input.
void validate_cases(const RunOptions& options);

/// Throws InputError if `output` is one of the run's input files, under whatever name.
void refuse_overwriting_inputs(const std::string& output, const RunOptions& options);

}  // namespace spbench
