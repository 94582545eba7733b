#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/system/team.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// One dense operand, as an operation declares it. The axes must outlive the object.
class OperandSlot {
 public:
  /// A side that is null has a single index.
  OperandSlot(const Axis* rows, const Axis* columns) : rows_(rows), columns_(columns) {}
  /// A row for each index of an axis, with `width` columns. Without a width it is a vector.
  OperandSlot(const Axis& rows, std::optional<Index> width)
      : own_(width ? Axis::plain(0, *width) : Axis::unit()), rows_(&rows), width_(width) {}

  const Axis& rows() const { return rows_ != nullptr ? *rows_ : own_; }
  const Axis& columns() const { return columns_ != nullptr ? *columns_ : own_; }
  std::optional<Index> width() const { return width_; }

  // How the kernel finds it stored.
  bool by_columns = false;
  bool is_conjugated = false;

  std::string shape_advice;  ///< For a user whose file has another shape.

 private:
  Axis own_ = Axis::unit();  ///< For a side that is not one of the matrix's.
  const Axis* rows_;
  const Axis* columns_ = nullptr;
  std::optional<Index> width_;
};

/// Where the values of the dense operands come from. They are defined on logical coordinates, so
/// that neither compaction nor the format can change an answer.
class OperandSource {
 public:
  virtual ~OperandSource() = default;

  virtual bool is_complex() const { return false; }
  /// True if the user has given every element, and false if they follow from a rule.
  virtual bool is_given() const { return false; }
  /// A model's weight for each column, if the operands are its factors.
  virtual std::span<const double> weights() const { return {}; }

  /// Throws InputError if it cannot fill these slots.
  virtual void check_shapes(std::span<const OperandSlot> /*slots*/) const {}

  /// Fills `target` with the operation's operand `number`, from 0, in row order. Throws
  /// Unsupported.
  virtual void write(const OperandSlot& slot, Index number, Dtype dtype, const Team& team,
                     Bytes& target) const = 0;
};

/// Operand m is filled with the seed plus m.
std::unique_ptr<OperandSource> make_filled_operands(Fill fill, std::uint64_t seed);

inline constexpr double largest_probe_element = 8;

/// Small integers, none of them 0, with which integer values give an exact result.
const OperandSource& probe_operands();
/// The same with only 1 and -1, so that a product of several stays small.
const OperandSource& sign_operands();

}  // namespace spbench
