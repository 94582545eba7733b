#pragma once

#include "formats/format.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// The two sides of a case's dense operand.
class OperandShape {
 public:
  /// The matrix must outlive the object.
  OperandShape(const Matrix& matrix, const Problem& problem);
  OperandShape(const Axis& rows, Index k) : own_(Axis::plain(0, k)), rows_(&rows) {}

  const Axis& rows() const { return rows_ != nullptr ? *rows_ : own_; }
  const Axis& columns() const { return columns_ != nullptr ? *columns_ : own_; }

 private:
  Axis own_;  ///< For a side that is not one of the matrix's.
  const Axis* rows_;
  const Axis* columns_ = nullptr;
};

/// A source of the dense operand. It is defined on logical coordinates, so that neither compaction
/// nor the format can change an answer.
class Operand {
 public:
  virtual ~Operand() = default;

  virtual bool is_complex() const { return false; }

  /// Throws InputError if the operand does not have this shape.
  virtual void check_shape(const OperandShape& /*shape*/, const Problem& /*problem*/) const {}

  /// Fills `target`, which has that shape and is row-major. Throws Unsupported.
  virtual void write(const OperandShape& shape, const Problem& problem, const Team& team,
                     Bytes& target) const = 0;
};

std::unique_ptr<Operand> make_filled_operand(Fill fill, std::uint64_t seed);

/// Small integers, none of them 0, with which integer values give an exact result.
std::unique_ptr<Operand> make_probe_operand();

}  // namespace spbench
