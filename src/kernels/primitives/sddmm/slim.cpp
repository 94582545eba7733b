#include "kernels/primitives/sddmm/slim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/formats/slim/value_coding.hpp"
#include "kernels/primitives/sddmm/slim.kernel.hpp"

namespace spbench::sddmm {
namespace {

using kernel::SddmmArray;

/// The most rows by which an entry lies below the one before. The first counts from row 0.
Index longest_row_step(const Matrix& matrix) {
  Index longest = 0;
  Index previous = 0;
  Buffer<Index> offsets;
  for_each_batch({0, matrix.rows.count}, [&](Range rows) {
    matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
    for (Index i = 0; i < rows.size(); ++i) {
      if (offsets[i] == offsets[i + 1]) continue;
      longest = std::max(longest, rows.begin + i - previous);
      previous = rows.begin + i;
    }
  });
  return longest;
}

Index narrowest_bytes(Index largest) { return static_cast<Index>(bytes_to_hold(largest)); }

class PackedSteps : public PackedMatrix {
 public:
  PackedSteps(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        tuning_(problem),
        coding_(matrix, problem.dtype, team, tuning_.coded_values),
        row_steps_(declare(SddmmArray::row_steps, matrix.nnz(),
                           narrowest_bytes(longest_row_step(matrix)))),
        columns_(
            declare(SddmmArray::columns, matrix.nnz() + kernel::sddmm_lookahead,
                    std::max<Index>(narrowest_bytes(std::max<Index>(matrix.columns.count, 1) - 1),
                                    tuning_.narrow_columns == false ? 4 : 1))),
        values_(declare(SddmmArray::values, matrix.nnz(), coding_.bytes_an_entry())),
        table_(declare(SddmmArray::table, coding_.table().size(), problem.element_bytes())) {}

  Workspace workspace() const override {
    return {.operand_rows = static_cast<double>(matrix().columns.count),
            .result_has_entries = true};
  }

  Index index_bits() const override { return 8 * columns_.width(); }

  std::string detail() const override {
    return fmt::format("values={} columns=u{} {} {}", coding_.name(), index_bits(),
                       streams() ? "stream=on" : "", prefetches() ? "prefetch=on" : "");
  }

  KernelCode code() const override {
    return {{"kernels/primitives/sddmm/slim.kernel.hpp"},
            fmt::format("SddmmSlim<Case, U{}, U{}, {}, Settings>", 8 * row_steps_.width(),
                        index_bits(), coding_.kernel_type()),
            {{"streams", streams()}, {"prefetches", prefetches()}}};
  }

  Cuts assemble(const Team& /*team*/) override { return cuts(); }

 private:
  /// Each cut's row is that of its first entry.
  Cuts cuts() const {
    Cuts all = make_cuts(matrix(), problem(), cut_entries_evenly);
    all.front().row = matrix().row_of(0);
    return all;
  }

  bool streams() const {
    return tuning_.stream.value_or(problem().result_outgrows_caches(matrix().nnz() / problem().k));
  }
  bool prefetches() const {
    return tuning_.prefetch.value_or(slim::real(matrix().columns.count * problem().row_bytes()) >
                                     tuning_.far_operand_caches * slim::real(problem().cache(2)));
  }

  void fill(const Team& team) override {
    run_cuts(team, cuts(), [&](Range /*rows*/, Range entries) {
      Buffer<Index> indices;
      Numbers numbers;
      for_each_batch(entries, [&](Range batch) {
        matrix().read_row_ids(batch, indices);
        std::adjacent_difference(indices.begin(), indices.end(), indices.begin());
        if (batch.begin > 0) indices.front() -= matrix().row_of(batch.begin - 1);
        row_steps_.store_indices(indices, batch.begin);
        matrix().column_ids.read(batch, indices);
        columns_.store_indices(indices, batch.begin);
        matrix().read_numbers(batch, numbers);
        coding_.encode(numbers, values_.at(batch.begin));
      });
    });
    columns_.zero({matrix().nnz(), columns_.count()});
    store_elements(problem().dtype, coding_.table(), table_.at(0));
  }

  slim::Tuning tuning_;
  slim::ValueCoding coding_;
  FormatArray& row_steps_;
  FormatArray& columns_;
  FormatArray& values_;
  FormatArray& table_;
};

}  // namespace

Planner slim_planner() { return plan_as<PackedSteps>; }

}  // namespace spbench::sddmm
