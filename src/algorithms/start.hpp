// Reads the factors that a decomposition starts from.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "algorithms/factors.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/dense/operand.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// The magnitudes of operands that follow a rule. Given ones must have no negative number.
class NonNegativeStart : public OperandSource {
 public:
  /// The source must outlive the object. Throws Unsupported, as `write` does.
  explicit NonNegativeStart(const OperandSource& source);

  bool is_given() const override { return source_.is_given(); }
  std::span<const double> weights() const override { return source_.weights(); }
  void write(const OperandSlot& slot, Index number, Dtype dtype, const Team& team,
             Bytes& target) const override;

 private:
  const OperandSource& source_;
};

/// The source's, or ones.
std::vector<double> starting_weights(const OperandSource& source, Index rank);

/// Fills the owned rows of a factor.
void write_start(const OperandSource& source, Factors& factors, std::size_t mode, const Team& team);

/// The rows of empty slices are not stored, but a start has them, and they count in the first
/// iteration. If the mode has such rows, this gives `take` this process's share of all its rows, a
/// piece at a time, and returns true.
bool take_unstored_start(const OperandSource& source, const Factors& factors, std::size_t mode,
                         const Team& team, const std::function<void(Bytes& rows)>& take);

}  // namespace spbench
