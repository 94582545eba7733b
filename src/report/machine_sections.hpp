// The sections that end a machine's chapter.
#pragma once

#include "report/document.hpp"
#include "report/survey.hpp"

namespace spbench::report {

/// Cases that share a reason share a row, and faults come first. There must be such cases.
Section untimed_section(const Machine& machine);
Section steps_section(const Machine& machine);
Section environment_section(const Machine& machine);

}  // namespace spbench::report
