#include "kernels/formats/bsr/bsr.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/formats/bsr/blocks.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

using bsr::BlockSize;

constexpr std::string_view block_key = "bsr-block";

/// "4" or "2x8"
BlockSize parse_block_size(std::string_view text) {
  constexpr Index longest_side = 32;
  const std::size_t cross = text.find('x');
  if (text.starts_with('x') || text.ends_with('x'))
    throw InputError("a block is written as 4 (for 4 x 4) or as 2x8");
  const Index height = parse_count(text.substr(0, cross), longest_side);
  if (cross == std::string_view::npos) return {height, height};
  return {height, parse_count(text.substr(cross + 1), longest_side)};
}

std::string spell(BlockSize size) { return fmt::format("{}x{}", size.height, size.width); }

std::string normalize_block_size(const std::string& value) {
  return value == "auto" ? "" : spell(parse_block_size(value));
}

BlockSize block_size_for(const Matrix& matrix, const Problem& problem, Index index_bytes) {
  const std::string asked = problem.parameter(block_key);
  const BlockSize size = asked.empty()
                             ? bsr::choose_block_size(matrix, problem.element_bytes(), index_bytes)
                             : parse_block_size(asked);
  // No shift could keep a wider block inside the operand.
  return {size.height, std::clamp<Index>(matrix.columns.count, 1, size.width)};
}

Buffer<Index> block_row_starts(const Matrix& matrix, const Problem& problem, BlockSize size,
                               const Team& team) {
  Buffer<Index> starts(divide_up(matrix.rows.count, size.height) + 1, 0);
  const Cuts by_entries = cut_slices(matrix, problem, size.height, [&](Index i) {
    return i + matrix.row_offsets[std::min(i * size.height, matrix.rows.count)];
  });
  run_cuts(team, by_entries, [&](Range rows, Range /*block_rows*/) {
    bsr::BlockRow blocks;
    for_each_row_batch(matrix, rows, size.height, [&](const RowBatch& batch) {
      for (Index row = batch.rows.begin; row < batch.rows.end; row += size.height) {
        starts[row / size.height] = blocks.find(batch, row, size).size();
      }
    });
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
  return starts;
}

class PackedBsr : public PackedMatrix {
 public:
  PackedBsr(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        index_bytes_(standard_index_bytes(matrix, problem.index_width)),
        size_(block_size_for(matrix, problem, index_bytes_)),
        planned_starts_(block_row_starts(matrix, problem, size_, team)),
        starts_(declare(planned_starts_.size(), index_bytes_)),
        columns_(declare(planned_starts_.back(), index_bytes_)),
        values_(declare(planned_starts_.back() * area(), problem.element_bytes())) {
    limit_padding(matrix, problem, static_cast<double>(values_.count()),
                  fmt::format("blocks of {}", spell(size_)));
  }

  Index index_bits() const override { return 8 * index_bytes_; }

  std::string detail() const override {
    return fmt::format("block={} {}", spell(size_),
                       padding_detail(matrix(), values_.count(), streams()));
  }

  KernelCode code() const override {
    return {{"kernels/formats/bsr/bsr.kernel.hpp"},
            fmt::format("Bsr<Case, U{}, {}, {}, {}>", index_bits(), size_.height, size_.width,
                        streams())};
  }

  Cuts assemble(const Team& /*team*/) override { return cuts(); }

 private:
  Index area() const { return size_.height * size_.width; }
  bool streams() const { return problem().should_stream(matrix().rows.count, size_.height); }

  Cuts cuts() const {
    return cut_slices(matrix(), problem(), size_.height,
                      [&](Index i) { return planned_starts_[i] + i; });
  }

  void fill(const Team& team) override {
    run_cuts(team, cuts(), [&](Range rows, Range own) {
      starts_.store_indices(std::span(planned_starts_).subspan(own.begin, own.size()), own.begin);
      for_each_row_batch(matrix(), rows, size_.height,
                         [&](const RowBatch& batch) { place_entries(batch); });
    });
    starts_.set_index(starts_.count() - 1, planned_starts_.back());
  }

  void place_entries(const RowBatch& batch) {
    const Index last_start = matrix().columns.count - size_.width;
    bsr::BlockRow finder;
    Buffer<Index> first_columns;
    Buffer<Index> targets;
    const auto place_block_row = [&](Range rows) {
      const Index start = planned_starts_[rows.begin / size_.height];
      const Buffer<Index>& blocks = finder.find(batch, rows.begin, size_);
      first_columns.clear();
      for (const Index block : blocks) {
        first_columns.push_back(std::min(block * size_.width, last_start));
      }
      columns_.store_indices(first_columns, start);
      values_.zero({start * area(), (start + blocks.size()) * area()});
      for (Index row = rows.begin; row < rows.end; ++row) {
        Index i = 0;
        for (const Index column : batch.columns_of(row)) {
          while (column >= first_columns[i] + size_.width) ++i;
          targets.push_back((start + i) * area() + (column - first_columns[i]) * size_.height +
                            (row - rows.begin));
        }
      }
    };
    for_each_batch(batch.rows, place_block_row, size_.height);
    values_.scatter_values(matrix(), problem().dtype, batch.first_entry(), targets);
  }

  Index index_bytes_;
  BlockSize size_;
  Buffer<Index> planned_starts_;
  FormatArray& starts_;
  FormatArray& columns_;
  FormatArray& values_;
};

}  // namespace

Format bsr_format() {
  return {.name = "bsr",
          .summary = "block CSR: small dense blocks, with one index each",
          .parameters =
              {{block_key,
                "The block size for bsr: 4 means 4 x 4, and 2x8 means 2 rows by 8 columns. "
                "'auto' picks the square block that stores the matrix in the fewest bytes [auto]",
                normalize_block_size}},
          .variants = {
              {.name = "bsr",
               .summary = "sums each block row in registers; threads get equal numbers of blocks",
               .kernels = product_kernels(plan_as<PackedBsr>)}}};
}

}  // namespace spbench
