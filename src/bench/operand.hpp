#pragma once

#include "formats/format.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// A source of the dense operand. It is defined on logical coordinates, so that neither compaction
/// nor the format can change an answer.
class Operand {
 public:
  virtual ~Operand() = default;

  virtual bool is_complex() const { return false; }

  /// Throws InputError if the operand does not fit these columns.
  virtual void check_shape(const Axis& /*columns*/, Op /*op*/, Index /*k*/) const {}

  /// Fills `target`, which is columns x k and row-major. Throws Unsupported.
  virtual void write(const Axis& columns, const Problem& problem, const Team& team,
                     Bytes& target) const = 0;
};

std::unique_ptr<Operand> make_filled_operand(Fill fill, std::uint64_t seed);

/// Small integers, none of them 0, with which integer values give an exact result.
std::unique_ptr<Operand> make_probe_operand();

}  // namespace spbench
