#include "backends/cpu/cpu_executor.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace spbench {

CpuExecutor::CpuExecutor(const Case& which, PackedMatrix& packed, Routine& routine, Bytes& operand,
                         Bytes& result, const Team& team)
    : case_(which), routine_(routine), cuts_(packed.assemble(team)), result_(result) {
  const Workspace needs = packed.workspace();
  const bool copies = which.kernel.variant->copies_operand(which.problem);
  for (const FormatArray& array : packed.arrays()) arrays_.push_back(array.view());
  result_ = Bytes(static_cast<Index>(needs.result_rows) * which.problem.row_bytes());
  scratch_ = Bytes(static_cast<Index>(needs.scratch_bytes));
  operand_copy_ = Bytes(copies ? operand.size() : 0);
  arguments_ = {.arrays = arrays_.data(),
                .facts = packed.facts(),
                .stored_operands = nullptr,
                .stored_operand = operand.as(),
                .operand = copies ? operand_copy_.as() : operand.as(),
                .result = result_.as(),
                .operand_rows = static_cast<Index>(needs.operand_rows),
                .result_rows = static_cast<Index>(needs.result_rows),
                .scratch = scratch_.as(),
                .cuts = cuts_.data()};
  poison(team);
}

double CpuExecutor::bytes_needed(const Case& which, const PackedMatrix& packed) {
  const Workspace needs = packed.workspace();
  const bool copies = which.kernel.variant->copies_operand(which.problem);
  const double rows = needs.result_rows + (copies ? needs.operand_rows : 0);
  return rows * static_cast<double>(which.problem.row_bytes()) + needs.scratch_bytes +
         needs.structure_bytes;
}

void CpuExecutor::poison(const Team& team) {
  const Problem& problem = case_.problem;
  const unsigned char poison_byte = is_integer(problem.dtype) ? 0xa5 : 0xff;
  fill_bytes(team, scratch_, poison_byte);
  fill_bytes(team, operand_copy_, poison_byte);
  if (case_.kernel.variant->splits_dense_columns) return fill_bytes(team, result_, poison_byte);

  const Index stretches = problem.result_by_columns() ? problem.k : 1;
  const Index bytes_a_row = problem.row_bytes() / stretches;
  run_cuts(team, cuts_, [&](Range own_rows, Range positions) {
    const Range rows = problem.op == Op::mul ? positions : own_rows;
    for (Index i = 0; i < stretches; ++i) {
      std::fill_n(
          result_.as<unsigned char>() + (i * arguments_.result_rows + rows.begin) * bytes_a_row,
          rows.size() * bytes_a_row, poison_byte);
    }
  });
}

double CpuExecutor::time_calls(Index calls) const {
  const Stopwatch time;
  for (Index i = 0; i < calls; ++i) routine_.call(arguments_);
  return time.elapsed_ms();
}

}  // namespace spbench
