#include "bench/case_operand.hpp"

namespace spbench {
namespace {

bool is_stored_otherwise(const Matrix& matrix, const Problem& problem, const PackedMatrix& packed) {
  return problem.operand_by_columns() || problem.operand_is_conjugated() ||
         packed.workspace().operand_rows != static_cast<double>(matrix.columns.count);
}

}  // namespace

CaseOperand::CaseOperand(const Matrix& matrix, const Problem& problem, const PackedMatrix& packed)
    : columns_(matrix.columns),
      problem_(problem),
      form_{static_cast<Index>(packed.workspace().operand_rows), problem.k,
            problem.operand_by_columns(), packed.operand_places()},
      differs_(is_stored_otherwise(matrix, problem, packed)),
      plain_(columns_.count * problem.row_bytes()),
      stored_(differs_ ? form_.rows * problem.row_bytes() : 0) {}

double CaseOperand::bytes_needed(const Matrix& matrix, const Problem& problem,
                                 const PackedMatrix& packed) {
  auto rows = static_cast<double>(matrix.columns.count);
  if (is_stored_otherwise(matrix, problem, packed)) rows += packed.workspace().operand_rows;
  return rows * static_cast<double>(problem.row_bytes());
}

void CaseOperand::write(const Operand& source, const Team& team) {
  source.write(columns_, problem_, team, plain_);
  if (!differs_) return;
  if (form_.rows != columns_.count) fill_bytes(team, stored_, 0);
  const bool conjugates = problem_.operand_is_conjugated();
  team.run_shares(columns_.count, [&](Range rows) {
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
