#include "kernels/formats/sell/sell.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>

#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

constexpr std::string_view height_key = "sell-c";
constexpr std::string_view window_key = "sell-sigma";
constexpr Index most_height = 256;
constexpr Index usual_window = 4096;

Index chunk_height(const std::string& value, const Problem& problem) {
  return value.empty() ? cache_line_bytes / problem.element_bytes() : std::stoull(value);
}

/// Whole chunks, so that each lies in one window. Sorting within a chunk would gain nothing.
Index window_rows(const std::string& value, Index height) {
  const Index rows = value.empty() ? usual_window : std::stoull(value);
  return rows <= height ? 1 : round_up(rows, height);
}

/// The order of the rows, and the extent of each chunk.
struct Chunks {
  Index height;
  Index sigma;
  Buffer<Index> order;   ///< The row in each lane. Empty if the sort moved none.
  Buffer<Index> starts;  ///< In steps of `height` slots.

  Chunks(const Matrix& matrix, const Problem& problem, const Team& team)
      : height(chunk_height(problem.parameter(height_key), problem)),
        sigma(window_rows(problem.parameter(window_key), height)),
        order(matrix.rows.count),
        starts(divide_up(matrix.rows.count, height) + 1, 0) {
    const Index rows = matrix.rows.count;
    const Index stretch = round_up(batch_size, std::max(sigma, height));
    std::atomic<bool> moved{false};
    team.run_shares(divide_up(rows, stretch), [&](Range share) {
      const auto survey = [&](Range batch) {
        if (sort_and_measure(matrix, batch)) moved = true;
      };
      for_each_batch({share.begin * stretch, std::min(share.end * stretch, rows)}, survey, stretch);
    });
    if (!moved) order = Buffer<Index>();
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
  }

  Index row_in(Index lane) const { return order.empty() ? lane : order[lane]; }

  /// Leaves each chunk's length in `starts`, and returns whether a row moved.
  bool sort_and_measure(const Matrix& matrix, Range rows) {
    Buffer<Index> offsets;
    matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
    const auto length = [&](Index row) {
      return offsets[row - rows.begin + 1] - offsets[row - rows.begin];
    };
    bool moved = false;
    const auto sort_window = [&](Range window) {
      const auto lanes = std::span(order).subspan(window.begin, window.size());
      std::iota(lanes.begin(), lanes.end(), window.begin);
      if (std::ranges::is_sorted(lanes, std::greater(), length)) return;
      std::ranges::stable_sort(lanes, std::greater(), length);
      moved = true;
    };
    for_each_batch(rows, sort_window, sigma);
    const auto measure_chunk = [&](Range lanes) {
      Index& longest = starts[lanes.begin / height];
      for (Index lane = lanes.begin; lane < lanes.end; ++lane) {
        longest = std::max(longest, length(order[lane]));
      }
    };
    for_each_batch(rows, measure_chunk, height);
    return moved;
  }
};

class PackedSell : public PackedMatrix {
 public:
  PackedSell(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        chunks_(matrix, problem, team),
        starts_(declare(chunks_.starts.size(), standard_index_bytes(matrix, problem.index_width))),
        order_(declare(chunks_.order.size(), starts_.width())),
        columns_(declare(chunks_.starts.back() * chunks_.height, starts_.width())),
        values_(declare(columns_.count(), problem.element_bytes())) {
    limit_padding(matrix, problem, static_cast<double>(values_.count()),
                  fmt::format("chunks of {} rows, with sigma {},", chunks_.height, chunks_.sigma));
  }

  Index index_bits() const override { return 8 * columns_.width(); }

  std::string detail() const override {
    return fmt::format("c={} sigma={} {}", chunks_.height, chunks_.sigma,
                       padding_detail(matrix(), values_.count(), streams()));
  }

  KernelCode code() const override {
    return {{"kernels/formats/sell/sell.kernel.hpp"},
            fmt::format("Sell<Case, U{}, {}, Settings>", index_bits(), chunks_.height),
            {{"is_sorted", order_.count() > 0}, {"streams", streams()}}};
  }

  Cuts assemble(const Team& /*team*/) override { return cuts(); }

 private:
  bool streams() const {
    return problem().should_stream(matrix().rows.count, order_.count() == 0 ? chunks_.height : 1);
  }

  Cuts cuts() const {
    return cut_slices(matrix(), problem(), chunks_.height,
                      [&](Index chunk) { return chunks_.starts[chunk] + chunk; });
  }

  void fill(const Team& team) override {
    const Index height = chunks_.height;
    const Cuts split = cuts();
    run_cuts(team, split, [&](Range rows, Range own) {
      const Range slots{chunks_.starts[own.begin] * height, chunks_.starts[own.end] * height};
      columns_.zero(slots);
      values_.zero(slots);
      starts_.store_indices(std::span(chunks_.starts).subspan(own.begin, own.size()), own.begin);
      if (order_.count() == 0) return;
      order_.store_indices(std::span(chunks_.order).subspan(rows.begin, rows.size()), rows.begin);
    });
    starts_.set_index(starts_.count() - 1, chunks_.starts.back());

    const Index window = std::max(chunks_.sigma, height);
    const auto window_start = [&](Index row) {
      return std::min(round_up(row, window), matrix().rows.count);
    };
    run_cuts(team, split, [&](Range rows, Range /*chunks*/) {
      for_each_row_batch(matrix(), {window_start(rows.begin), window_start(rows.end)}, window,
                         [&](const RowBatch& batch) { place_entries(batch); });
    });
    chunks_.order = Buffer<Index>();
  }

  void place_entries(const RowBatch& batch) {
    const Index height = chunks_.height;
    Buffer<Index> targets(batch.columns.size());
    for (Index lane = batch.rows.begin; lane < batch.rows.end; ++lane) {
      const Index* offset = &batch.offsets[chunks_.row_in(lane) - batch.rows.begin];
      Index place = chunks_.starts[lane / height] * height + lane % height;
      for (Index entry = offset[0]; entry < offset[1]; ++entry, place += height) {
        targets[entry - batch.first_entry()] = place;
      }
    }
    columns_.scatter_indices(batch.columns, targets);
    values_.scatter_values(matrix(), problem().dtype, batch.first_entry(), targets);
  }

  Chunks chunks_;
  FormatArray& starts_;
  FormatArray& order_;
  FormatArray& columns_;
  FormatArray& values_;
};

std::string normalize_height(const std::string& value) {
  return value == "auto" ? "" : std::to_string(parse_count(value, most_height));
}

std::string normalize_window(const std::string& value) {
  const Index rows = parse_count(value, INT32_MAX);
  return rows == usual_window ? "" : std::to_string(rows);
}

}  // namespace

Format sell_format() {
  return {.name = "sell",
          .summary = "SELL-C-sigma: chunks of C rows, sorted by length in windows of sigma",
          .parameters =
              {{height_key,
                "The number of rows in each chunk of sell (its C); 'auto' is the number of values "
                "that fit in a cache line [auto]",
                normalize_height},
               {window_key,
                fmt::format("The number of rows that sell sorts by length at a time (its sigma); "
                            "1 turns sorting off [{}]",
                            usual_window),
                normalize_window}},
          .variants = {
              {.name = "sell",
               .summary = "one row per SIMD lane; threads get equal shares of the padded entries",
               .kernels = product_kernels(plan_as<PackedSell>)}}};
}

}  // namespace spbench
