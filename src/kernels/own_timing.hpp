#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/index.hpp"

namespace spbench {

/// What a rival reports that runs a whole decomposition by itself, with its own clock.
struct OwnTiming {
  std::vector<double> samples_ms;
  std::vector<double> fits;  ///< After each iteration.
  double fit_precision;      ///< How far printing may have moved a fit.
                             // Of CP-APR: at its end, and after one iteration with two inner ones.
  std::optional<double> log_likelihood;
  std::optional<double> first_log_likelihood;
  /// The operands now hold its factors: the final ones if it has `weights`, and else its start.
  bool has_factors;
  std::vector<double> weights;
  std::optional<double> pack_ms;
  std::optional<Index> format_bytes;
  std::string detail;
};

}  // namespace spbench
