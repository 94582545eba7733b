#include "kernels/formats/ell/ell.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/text.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

Index longest_row(const Matrix& matrix, const Team& team) {
  Index longest = 0;
  std::mutex mutex;
  team.run_shares(matrix.rows.count, [&](Range rows) {
    Index own = 0;
    Buffer<Index> offsets;
    for_each_batch(rows, [&](Range batch) {
      matrix.row_offsets.read({batch.begin, batch.end + 1}, offsets);
      for (Index i = 0; i < batch.size(); ++i) own = std::max(own, offsets[i + 1] - offsets[i]);
    });
    const std::scoped_lock lock(mutex);
    longest = std::max(longest, own);
  });
  return longest;
}

class PackedEll : public PackedMatrix {
 public:
  PackedEll(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        // SpMM has its vectors along k, so it takes one row at a time.
        height_(problem.k == 1 ? cache_line_bytes / problem.element_bytes() : 1),
        width_(longest_row(matrix, team)),
        columns_(declare(slots(), index_bytes_for(matrix.columns.count, problem.index_width))),
        values_(declare(slots(), problem.element_bytes())) {
    limit_padding(matrix, problem, slots(),
                  fmt::format("every row to {} entries", with_commas(width_)));
  }

  Index index_bits() const override { return 8 * columns_.width(); }
  const void* facts(std::size_t /*mode*/) const override { return &width_; }

  std::string detail() const override {
    return fmt::format("width={} {}", width_, padding_detail(matrix(), values_.count(), streams()));
  }

  KernelCode code() const override {
    return {{"kernels/formats/ell/ell.kernel.hpp"},
            fmt::format("Ell<Case, U{}, {}, {}>", index_bits(), height_, streams())};
  }

  Cuts assemble(const Team& /*team*/) override { return cuts(); }

 private:
  double slots() const {
    return static_cast<double>(round_up(matrix().rows.count, height_)) *
           static_cast<double>(width_);
  }
  bool streams() const { return problem().should_stream(matrix().rows.count, height_); }
  Cuts cuts() const {
    return cut_slices(matrix(), problem(), height_, [](Index i) { return i; });
  }

  void fill(const Team& team) override {
    run_cuts(team, cuts(), [&](Range rows, Range /*slices*/) {
      Buffer<Index> targets;
      for_each_row_batch(matrix(), rows, height_, [&](const RowBatch& batch) {
        const Range slots{batch.rows.begin * width_, round_up(batch.rows.end, height_) * width_};
        columns_.zero(slots);
        values_.zero(slots);
        targets.clear();
        for (Index row = batch.rows.begin; row < batch.rows.end; ++row) {
          const Index first = (row - row % height_) * width_ + row % height_;
          for (Index step = 0; step < batch.columns_of(row).size(); ++step) {
            targets.push_back(first + step * height_);
          }
        }
        columns_.scatter_indices(batch.columns, targets);
        values_.scatter_values(matrix(), problem().dtype, batch.first_entry(), targets);
      });
    });
  }

  Index height_;
  Index width_;
  FormatArray& columns_;
  FormatArray& values_;
};

}  // namespace

Format ell_format() {
  return {.name = "ell",
          .summary = "ELLPACK: every row padded to the longest",
          .variants = {{.name = "ell",
                        .summary = "one row per SIMD lane; threads get equal numbers of rows",
                        .kernels = product_kernels(plan_as<PackedEll>)}}};
}

}  // namespace spbench
