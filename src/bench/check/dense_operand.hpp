#pragma once

#include "data/dense/dense_form.hpp"
#include "data/dense/operand.hpp"
#include "kernels/formats/packed.hpp"

namespace spbench {

/// One operand of a case in memory: as it is multiplied, for the check, and as the kernel gets it.
class DenseOperand {
 public:
  /// `number` counts the operation's operands from 0. With `format`, the operand is stored with the
  /// rows that the format asks for.
  DenseOperand(OperandSlot slot, Index number, Dtype dtype, const Packed* format = nullptr);

  /// What the constructor will allocate.
  static double bytes_needed(const OperandSlot& slot, Dtype dtype, const Packed* format);

  const OperandSlot& slot() const { return slot_; }
  Index number() const { return number_; }

  void write(const OperandSource& source, const Team& team);

  /// For a plain operand that comes from elsewhere: `clear` once, and `store` after each change.
  void clear(const Team& team);
  void store(const Team& team);

  /// Row-major.
  Bytes& plain() { return plain_; }
  Bytes& stored() { return differs_ ? stored_ : plain_; }

 private:
  OperandSlot slot_;
  Index number_;
  Dtype dtype_;
  DenseForm form_;
  bool differs_;
  Bytes plain_;
  Bytes stored_;
};

}  // namespace spbench
