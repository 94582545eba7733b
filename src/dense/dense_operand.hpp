#pragma once

#include "dense/dense_form.hpp"
#include "dense/operand.hpp"

namespace spbench {

/// One case's operand: as it is multiplied, for the check, and as the kernel is given it.
class CaseOperand {
 public:
  CaseOperand(const Matrix& matrix, const Problem& problem, const PackedMatrix& packed);

  /// What the constructor will allocate.
  static double bytes_needed(const Matrix& matrix, const Problem& problem,
                             const PackedMatrix& packed);

  void write(const Operand& source, const Team& team);

  /// For a plain operand that comes from elsewhere: `clear` once, and `store` after each change.
  void clear(const Team& team);
  void store(const Team& team);

  /// Row-major.
  const Bytes& plain() const { return plain_; }
  Bytes& plain() { return plain_; }
  Bytes& stored() { return differs_ ? stored_ : plain_; }

 private:
  OperandShape shape_;
  const Problem& problem_;
  DenseForm form_;
  bool differs_;
  Bytes plain_;
  Bytes stored_;
};

}  // namespace spbench
