#include "kernels/primitives/spgemm/csr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/format_array.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/spgemm/gustavson.kernel.hpp"
#include "kernels/primitives/spgemm/packed_product.hpp"

namespace spbench::spgemm {
namespace {

/// Its six arrays are the offsets, columns and values of the first matrix and then of the second.
class PackedCsrPair : public PackedProduct {
 public:
  PackedCsrPair(const SparseInput& input, const Problem& problem, Split split, bool is_linked)
      : PackedProduct(input, problem), split_(split), is_linked_(is_linked) {
    // A library counts the result's entries in the same type, and the estimate may be low.
    const auto entries =
        static_cast<Index>(std::min(1.5 * contraction().expected_entries(), 0x1p62));
    const Index width = index_bytes_for(std::max(largest_count(), entries), problem.index_width);
    for (const Matrix* matrix : {&first(), &second()}) {
      parts_.push_back({*matrix, declare(matrix->rows.count + 1, width),
                        declare(matrix->nnz(), width),
                        declare(matrix->nnz(), problem.element_bytes())});
    }
  }

  Workspace workspace() const override {
    constexpr Index cell_bytes = 16;
    return {.result_rows = static_cast<double>(first().rows.count),
            .scratch_bytes =
                static_cast<double>(problem().parts() * second().columns.count * cell_bytes)};
  }
  Index index_bits() const override { return 8 * arrays().front().width(); }
  std::string detail() const override { return {}; }
  const void* facts(std::size_t /*mode*/) const override { return &second().columns.count; }

  KernelCode code() const override {
    KernelCode code{{"kernels/primitives/spgemm/gustavson.kernel.hpp"},
                    fmt::format("Gustavson<Case::T, U{}>", index_bits())};
    if (!is_linked_) return code;
    with_wrapping_real(problem().dtype, [&]<class T>(T) {
      code.linked_phases = index_bits() == 32 ? &kernel::Gustavson<T, std::uint32_t>::phases
                                              : &kernel::Gustavson<T, std::uint64_t>::phases;
    });
    return code;
  }

  Cuts assemble(const Team& /*team*/) override {
    const auto cost_before = [&](Index row) {
      return split_ == Split::by_rows
                 ? row
                 : row + static_cast<Index>(contraction().products_before()[row]);
    };
    Cuts cuts;
    for (const Index row : cut_by_cost(first().rows.count, problem().parts(), cost_before))
      cuts.push_back({row, 0});
    return cuts;
  }

 private:
  struct Part {
    const Matrix& matrix;
    FormatArray& offsets;
    FormatArray& columns;
    FormatArray& values;
  };

  void fill(const Team& team) override {
    for (const Part& part : parts_) {
      copy_offsets(part.matrix, part.offsets, team);
      team.run_shares(part.matrix.nnz(), [&](Range entries) {
        Buffer<Index> columns;
        for_each_batch(entries, [&](Range batch) {
          part.matrix.column_ids.read(batch, columns);
          part.columns.store_indices(columns, batch.begin);
          part.matrix.read_elements(batch, problem().dtype, part.values.at(batch.begin));
        });
      });
    }
  }

  Split split_;
  bool is_linked_;
  std::vector<Part> parts_;
};

Planner planner(Split split, bool is_linked) {
  return [=](const SparseInput& input, const Problem& problem, const Team& /*team*/) {
    return std::make_unique<PackedCsrPair>(input, problem, split, is_linked);
  };
}

}  // namespace

Planner gustavson_planner(Split split) { return planner(split, false); }
Planner reference_planner() { return planner(Split::by_rows, true); }

}  // namespace spbench::spgemm
