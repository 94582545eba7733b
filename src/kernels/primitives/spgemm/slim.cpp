#include "kernels/primitives/spgemm/slim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>

#include "base/choices.hpp"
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
#include "kernels/formats/slim/tuning.hpp"
#include "kernels/primitives/spgemm/packed_product.hpp"
#include "kernels/primitives/spgemm/slim_abi.kernel.hpp"
#include "kernels/primitives/spgemm/slim_tasks.hpp"
#include "kernels/shared/abi.hpp"
#include "spbench/options.hpp"

namespace spbench::spgemm {
namespace {

using kernel::ProductArray;
using kernel::RowMethod;

/// Counts are stored as f32, which holds them exactly and converts quickly.
Dtype stored_type(const Matrix& first, const Matrix& second, Dtype dtype) {
  const auto own = integer_bounds(first);
  const auto other = integer_bounds(second);
  const bool are_counts =
      own && other && std::max({-own->min, own->max, -other->min, other->max}) <= 0x1p24;
  return dtype == Dtype::f64 && are_counts ? Dtype::f32 : dtype;
}

class PackedSlimPair : public PackedProduct {
 public:
  PackedSlimPair(const SparseInput& input, const Problem& problem)
      : PackedProduct(input, problem),
        tuning_(problem),
        stored_(tuning_.coded_values == false ? problem.dtype
                                              : stored_type(first(), second(), problem.dtype)),
        value_bytes_(element_bytes(stored_)),
        position_bytes_(index_bytes_for(largest_count(), IndexWidth::automatic)),
        column_bytes_(static_cast<Index>(bytes_to_hold(second().columns.count))),
        offsets_(declare(ProductArray::offsets, first().rows.count + 1, position_bytes_)),
        entries_(declare(ProductArray::entries, first().nnz() + kernel::product_slack,
                         position_bytes_ + value_bytes_)),
        other_offsets_(
            declare(ProductArray::other_offsets, second().rows.count + 1, position_bytes_)),
        other_entries_(
            declare(ProductArray::other_entries, second().nnz(), column_bytes_ + value_bytes_)),
        methods_(declare(ProductArray::methods, first().rows.count, sizeof(RowMethod))) {
    // Staged values are a second copy, which must stay small beside the matrices or in any case.
    constexpr double always_small = 48 << 20;
    stages_values_ = tuning_.one_pass.value_or(result_bytes(0) <= std::max(bytes(), always_small));
    has_compact_sums_ = second().columns.count * sum_bytes() > 8 * problem.cache(2);
    constexpr double short_row = 32;
    marks_as_it_sums_ = stages_values_ && !has_compact_sums_ &&
                        contraction().products() < short_row * static_cast<double>(first().nnz());
  }

  Workspace workspace() const override {
    const Index columns = second().columns.count;
    const Index each = has_compact_sums_ ? columns / 4 : columns * (sum_bytes() + 1);
    return {.structure_bytes = static_cast<double>(problem().parts() * each) +
                               contraction().expected_entries() *
                                   static_cast<double>(sizeof(kernel::U32) + staged_value_bytes())};
  }
  Index index_bits() const override { return 8 * column_bytes_; }
  const void* facts(std::size_t /*mode*/) const override { return tasks_->facts(); }

  std::string detail() const override {
    return fmt::format("values={} columns=u{} passes={} marks={} sums={}", name_of(stored_),
                       index_bits(), stages_values_ ? 1 : 2,
                       marks_as_it_sums_ ? "bytes"
                       : has_runs_       ? "runs"
                                         : "bits",
                       has_compact_sums_ ? "compact" : "dense");
  }

  KernelCode code() const override {
    return {{"kernels/primitives/spgemm/slim.kernel.hpp"},
            fmt::format("SlimSpgemm<ProductRows<Case::T, {}, U{}, U{}, {}, Settings>, Settings>",
                        is_integer(problem().dtype) ? "Case::T" : "double", 8 * position_bytes_,
                        index_bits(), element_type_name(stored_)),
            {{"stages_values", stages_values_},
             {"marks_as_it_sums", marks_as_it_sums_},
             {"has_runs", has_runs_},
             {"has_compact_sums", has_compact_sums_},
             {"prefetches", tuning_.prefetch.value_or(other_entries_.bytes() >
                                                      static_cast<double>(problem().cache(2)))}}};
  }

  Cuts assemble(const Team& team) override {
    tasks_ = std::make_unique<SlimTasks>(
        contraction(), SlimTasks::Needs{sum_bytes(), staged_value_bytes(), has_compact_sums_},
        team);
    return {};
  }

 private:
  /// Sums of f32 are kept as f64, since one may have millions of terms.
  Index sum_bytes() const {
    return is_integer(problem().dtype) ? problem().element_bytes() : sizeof(double);
  }
  Index staged_value_bytes() const { return stages_values_ ? problem().element_bytes() : 0; }

  void fill(const Team& team) override {
    copy_offsets(first(), offsets_, team);
    copy_offsets(second(), other_offsets_, team);
    copy_entries(first(), marks_as_it_sums_, entries_, team);
    entries_.zero({first().nnz(), entries_.count()});
    copy_entries(second(), false, other_entries_, team);
    if (!marks_as_it_sums_) add_runs_if_they_pay(team);
    team.run_shares(first().rows.count, [&](Range rows) {
      for (Index row = rows.begin; row < rows.end; ++row)
        *methods_.at<RowMethod>(row) = method_for(row);
    });
  }

  RowMethod method_for(Index row) const {
    const std::span<const double> before = contraction().products_before();
    const auto products = static_cast<Index>(before[row + 1] - before[row]);
    if (offsets_.index(row + 1) - offsets_.index(row) <= 1) return RowMethod::copy;
    if (products <= kernel::most_compared) return RowMethod::compare;
    const Index columns = second().columns.count;
    if (products >= columns && !has_runs_ && !has_compact_sums_) return RowMethod::scan_bytes;
    return products >= columns / 64 && !marks_as_it_sums_ ? RowMethod::scan_bits : RowMethod::list;
  }

  /// Puts together the entries of a row that select rows of equal length, so that the processor
  /// predicts where each of those ends.
  void group_by_length(Range batch, std::span<const Index> columns, Buffer<Index>& order) const {
    constexpr Index longest = 63;
    Buffer<Index> rows;
    first().read_row_ids(batch, rows);
    const auto length_of = [&](Index i) {
      return std::min(other_offsets_.index(columns[i] + 1) - other_offsets_.index(columns[i]),
                      longest);
    };
    for (Index begin = 0, end = 0; begin < batch.size(); begin = end) {
      while (end < batch.size() && rows[end] == rows[begin]) ++end;
      if (end - begin < longest) continue;
      std::array<Index, longest + 1> places{};
      for (Index i = begin; i < end; ++i) ++places[length_of(i)];
      std::exclusive_scan(places.begin(), places.end(), places.begin(), begin);
      for (Index i = begin; i < end; ++i) order[places[length_of(i)]++] = i;
    }
  }

  void copy_entries(const Matrix& matrix, bool groups, FormatArray& target,
                    const Team& team) const {
    team.run_shares(matrix.nnz(), [&](Range entries) {
      Buffer<Index> columns;
      Buffer<Index> order;
      Bytes values(batch_size * value_bytes_);
      for_each_batch(entries, [&](Range batch) {
        matrix.column_ids.read(batch, columns);
        matrix.read_elements(batch, stored_, values.as());
        order.resize(batch.size());
        std::iota(order.begin(), order.end(), 0);
        if (groups) group_by_length(batch, columns, order);
        with_unsigned(static_cast<int>(target.width() - value_bytes_), [&]<class Id>(Id) {
          with_unsigned(static_cast<int>(value_bytes_), [&]<class Bits>(Bits) {
            auto* place = target.at<std::byte>(batch.begin);
            for (const Index i : order) {
              const auto column = static_cast<Id>(columns[i]);
              std::memcpy(place, &column, sizeof(Id));
              std::memcpy(place + sizeof(Id), values.as<Bits>() + i, sizeof(Bits));
              place += sizeof(Id) + sizeof(Bits);
            }
          });
        });
      });
    });
  }

  /// Calls `body(row, word, bits)` for each run of the second matrix, on the thread of its row.
  template <class Body>
  void for_each_run(const Team& team, Body body) const {
    run_cuts(team, make_cuts(second(), problem(), cut_between_rows), [&](Range rows, Range) {
      for_each_row_batch(second(), rows, 1, [&](const RowBatch& batch) {
        for (Index row = batch.rows.begin; row < batch.rows.end; ++row) {
          const std::span<const Index> columns = batch.columns_of(row);
          Index bits = 0;
          for (Index i = 0; i < columns.size(); ++i) {
            bits |= Index{1} << columns[i] % 64;
            if (i + 1 == columns.size() || columns[i + 1] / 64 != columns[i] / 64)
              body(row, columns[i] / 64, std::exchange(bits, 0));
          }
        }
      });
    });
  }

  // A row is taken to be selected about as often as it is long.
  void add_runs_if_they_pay(const Team& team) {
    const Index rows = second().rows.count;
    Buffer<Index> next(rows + 1, 0);
    for_each_run(team, [&](Index row, Index /*word*/, Index /*bits*/) { ++next[row]; });
    double saved = 0;
    for (Index row = 0; row < rows; ++row) {
      const auto length =
          static_cast<double>(other_offsets_.index(row + 1) - other_offsets_.index(row));
      saved += length * (length - 1.5 * static_cast<double>(next[row]));
    }
    has_runs_ = saved > 0;
    if (!has_runs_) return;

    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
    FormatArray& offsets = declare(ProductArray::run_offsets, rows + 1, position_bytes_);
    FormatArray& words = declare(ProductArray::run_words, next.back(), column_bytes_);
    FormatArray& masks = declare(ProductArray::run_bits, next.back(), sizeof(Index));
    for (FormatArray* array : {&offsets, &words, &masks}) array->allocate();
    offsets.store_indices(next, 0);
    with_unsigned(static_cast<int>(column_bytes_), [&]<class Id>(Id) {
      for_each_run(team, [&](Index row, Index word, Index bits) {
        *words.at<Id>(next[row]) = static_cast<Id>(word);
        *masks.at<Index>(next[row]++) = bits;
      });
    });
  }

  slim::Tuning tuning_;
  Dtype stored_;
  Index value_bytes_;
  Index position_bytes_;
  Index column_bytes_;
  FormatArray& offsets_;
  FormatArray& entries_;
  FormatArray& other_offsets_;
  FormatArray& other_entries_;
  FormatArray& methods_;
  bool stages_values_ = false;
  bool has_compact_sums_ = false;
  bool marks_as_it_sums_ = false;
  bool has_runs_ = false;
  std::unique_ptr<SlimTasks> tasks_;
};

}  // namespace

Planner slim_planner() {
  return [](const SparseInput& input, const Problem& problem, const Team& /*team*/) {
    return std::make_unique<PackedSlimPair>(input, problem);
  };
}

}  // namespace spbench::spgemm
