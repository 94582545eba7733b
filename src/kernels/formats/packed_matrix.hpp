#pragma once

#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {

/// The base of the formats that hold a flattened matrix.
class PackedMatrix : public Packed {
 public:
  /// The matrix must outlive the object.
  PackedMatrix(const Matrix& matrix, Problem problem)
      : Packed(std::move(problem)), matrix_(matrix) {}

  const Matrix& matrix() const { return matrix_; }

  Workspace workspace() const override;
  double result_bytes(std::size_t mode) const final;
  DenseForm result_form(std::size_t mode) const final;

 protected:
  /// For a format that numbers the result's rows in its own way.
  virtual RowMap result_row_map() const { return {}; }

 private:
  const Matrix& matrix_;
};

}  // namespace spbench
