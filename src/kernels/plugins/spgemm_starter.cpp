// A product of two sparse matrices for spbench to compile, check, time and rank. Edit `compute`,
// and run
//
//   spbench run matrix.mtx --op spgemm --plugin THIS_FILE.cpp
//
// It is compiled for each case, with OpenMP and with the SPBENCH_ constants below defined.
#include <spbench/plugin.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

// The result, which must last until the next call.
struct Csr {
  std::vector<Index> offsets{0};
  std::vector<Index> columns;
  std::vector<Value> values;
};

template <class Body>
void for_each_product(const spbench_problem& problem, int64_t row, Body body) {
  const auto* offsets = static_cast<const Index*>(problem.row_offsets);
  const auto* columns = static_cast<const Index*>(problem.column_indices);
  const auto* values = static_cast<const Value*>(problem.values);
  const auto* other_offsets = static_cast<const Index*>(problem.other_row_offsets);
  const auto* other_columns = static_cast<const Index*>(problem.other_column_indices);
  const auto* other_values = static_cast<const Value*>(problem.other_values);
  for (Index i = offsets[row]; i < offsets[row + 1]; ++i) {
    for (Index j = other_offsets[columns[i]]; j < other_offsets[columns[i] + 1]; ++j)
      body(other_columns[j], values[i] * other_values[j]);
  }
}

Csr find_structure(const spbench_problem& problem) {
  Csr csr;
  std::vector<int64_t> last_rows(static_cast<std::size_t>(problem.other_columns), -1);
  int64_t* last_row = last_rows.data();
  for (int64_t row = 0; row < problem.rows; ++row) {
    for_each_product(problem, row, [&](Index column, Value /*product*/) {
      if (last_row[column] != row) csr.columns.push_back(column);
      last_row[column] = row;
    });
    std::sort(csr.columns.begin() + csr.offsets.back(), csr.columns.end());
    csr.offsets.push_back(static_cast<Index>(csr.columns.size()));
  }
  csr.values.resize(csr.columns.size());
  return csr;
}

// Timed once, as pack_ms. Build a format of your own here.
int prepare(const spbench_problem* /*problem*/, spbench_plan* plan) {
  plan->state = new Csr;
  return SPBENCH_OK;
}

// Timed again and again.
int compute(const spbench_problem* problem, spbench_plan* plan, const void* /*operand*/,
            void* target) {
  auto& result = *static_cast<spbench_sparse_result*>(target);
  Csr& csr = *static_cast<Csr*>(plan->state);
  if (result.keeps_structure == 0) csr = find_structure(*problem);
  const Index* offsets = csr.offsets.data();
  const Index* columns = csr.columns.data();
  Value* values = csr.values.data();
#pragma omp parallel num_threads(problem->threads)
  {
    std::vector<Value> dense_row(static_cast<std::size_t>(problem->other_columns));
    Value* sums = dense_row.data();
#pragma omp for schedule(dynamic, 16)
    for (int64_t row = 0; row < problem->rows; ++row) {
      for_each_product(*problem, row,
                       [&](Index column, Value product) { sums[column] += product; });
      for (Index i = offsets[row]; i < offsets[row + 1]; ++i) {
        values[i] = sums[columns[i]];
        sums[columns[i]] = 0;
      }
    }
  }
  result.row_offsets = offsets;
  result.column_indices = columns;
  result.values = values;
  return SPBENCH_OK;
}

void release(spbench_plan* plan) { delete static_cast<Csr*>(plan->state); }

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{sizeof plugin,
                                     SPBENCH_PLUGIN_VERSION,
                                     SPBENCH_SPGEMM | SPBENCH_SPGEMM_VALUES,
                                     nullptr,
                                     prepare,
                                     compute,
                                     release};
  return &plugin;
}
