// What a paper shows of one operation over all its values of k.
#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/survey.hpp"

namespace spbench::report {

/// A section for each operation, type and device. With a `focus`, only for those that it ran.
std::vector<Section> evaluation_sections(const Machine& machine, const std::string& focus);

/// The shape, entries and density of each tensor that was timed.
Section tensors_section(const std::vector<Machine>& machines);

}  // namespace spbench::report
