#include "dense/dense_operand.hpp"

namespace spbench {
namespace {

bool is_stored_otherwise(const OperandShape& shape, const PackedMatrix& packed) {
  return packed.problem().operand_by_columns() || packed.problem().operand_is_conjugated() ||
         packed.workspace().operand_rows != static_cast<double>(shape.rows().count);
}

}  // namespace

CaseOperand::CaseOperand(const Matrix& matrix, const Problem& problem, const PackedMatrix& packed)
    : shape_(matrix, problem),
      problem_(problem),
      form_{static_cast<Index>(packed.workspace().operand_rows), shape_.columns().count,
            problem.operand_by_columns(), packed.operand_row_map()},
      differs_(is_stored_otherwise(shape_, packed)),
      plain_(shape_.rows().count * form_.k * problem.element_bytes()),
      stored_(differs_ ? form_.rows * form_.k * problem.element_bytes() : 0) {}

double CaseOperand::bytes_needed(const Matrix& matrix, const Problem& problem,
                                 const PackedMatrix& packed) {
  const OperandShape shape(matrix, problem);
  auto rows = static_cast<double>(shape.rows().count);
  if (is_stored_otherwise(shape, packed)) rows += packed.workspace().operand_rows;
  return rows * static_cast<double>(shape.columns().count * problem.element_bytes());
}

void CaseOperand::write(const Operand& source, const Team& team) {
  source.write(shape_, problem_, team, plain_);
  if (differs_ && form_.rows != shape_.rows().count) fill_bytes(team, stored_, 0);
  store(team);
}

void CaseOperand::clear(const Team& team) {
  fill_bytes(team, plain_, 0);
  fill_bytes(team, stored_, 0);
}

void CaseOperand::store(const Team& team) {
  if (!differs_) return;
  const bool conjugates = problem_.operand_is_conjugated();
  team.run_shares(shape_.rows().count, [&](Range rows) {
    with_element(problem_.dtype, [&]<class T>(T) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index c = 0; c < form_.k; ++c) {
          T element = plain_.as<T>()[row * form_.k + c];
          if constexpr (ComplexElement<T>) element = conjugates ? std::conj(element) : element;
          stored_.as<T>()[form_.position(row, c)] = element;
        }
      }
    });
  });
}

}  // namespace spbench
