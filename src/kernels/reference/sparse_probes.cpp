#include "kernels/reference/sparse_probes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "base/hash.hpp"
#include "data/dense/ruled_operands.hpp"

namespace spbench {
namespace {

// The budget: the probes that cover the entries stop at this many calls, or at this many products
// and written elements in all. But two always run.
constexpr Index most_covering_probes = 128;
constexpr double most_covering_work = 0x1p28;
constexpr Index most_aimed_probes = 4;
constexpr Index most_anchors = 64;
constexpr Index most_aimed_terms = 16;

bool is_single_precision(Dtype dtype) { return dtype == Dtype::f32 || dtype == Dtype::c64; }

/// A sum of this many terms still shows values that were rounded to half their digits.
Index terms_to_see_rounding(Dtype dtype) { return is_single_precision(dtype) ? 64 : 1 << 16; }

/// A sum of this many terms still shows the loss of one that is a quarter of the mean in size.
Index terms_to_see_one_term(Dtype dtype) {
  return (is_single_precision(dtype) ? 1 << 10 : 1 << 24) / (is_complex(dtype) ? 2 : 1);
}

/// An entry that a probe aims at: the logical row of each operand that it is multiplied by.
using Anchor = std::array<Index, max_order>;

struct Sums {
  Index longest = 0;
  std::size_t operands = 1;
  std::size_t factors = 1;  ///< The operands in one term.
  double work = 0;          ///< Of one call.
  std::vector<Anchor> anchors{};
};

/// Keeps the longest of the rows or slices that it is shown.
class Longest {
 public:
  explicit Longest(std::size_t count) : count_(count) {}

  Index length() const { return kept_.empty() ? 0 : kept_.front().first; }
  /// Each has its length and then its index, and the longest comes first.
  const std::vector<std::pair<Index, Index>>& kept() const { return kept_; }

  void consider(Index index, Index length) {
    if (length == 0 || (kept_.size() == count_ && length <= kept_.back().first)) return;
    kept_.emplace_back(length, index);
    std::ranges::sort(kept_, std::greater());
    kept_.resize(std::min(kept_.size(), count_));
  }

 private:
  std::size_t count_;
  std::vector<std::pair<Index, Index>> kept_;
};

Index logical_index(const Axis& axis, Index stored) {
  Buffer<Index> logical;
  axis.read_logical({stored, stored + 1}, logical);
  return logical.front();
}

/// `largest_product` bounds what a value is multiplied by in the probe of small integers.
bool needs_probes(const Matrix& matrix, Dtype dtype, Index longest, double largest_product,
                  const Processes& processes) {
  const auto bounds = integer_bounds(matrix);
  const double largest_sum =
      bounds ? std::max(bounds->max, -bounds->min) * largest_product * static_cast<double>(longest)
             : HUGE_VAL;
  const bool is_exact = largest_sum < (is_single_precision(dtype) ? 0x1p24 : 0x1p53);
  return processes.max(longest > terms_to_see_rounding(dtype) && !is_exact ? 1 : 0) == 1;
}

/// Every process takes the anchors of the one that has the longest sum.
void agree_across(const Processes& processes, Sums& sums) {
  const std::vector<Index> lengths = processes.gather(sums.longest);
  const auto leader = static_cast<std::size_t>(std::ranges::max_element(lengths) - lengths.begin());
  sums.longest = lengths[leader];
  sums.work = processes.max(sums.work);
  sums.anchors.resize(processes.gather(sums.anchors.size())[leader]);
  for (Anchor& anchor : sums.anchors) anchor = processes.gather(anchor)[leader];
}

template <class T>
T unit_or_zero(bool is_set, Index bits) {
  if (!is_set) return T{};
  return bits % 2 == 0 ? T{1} : T{-1};
}

/// Each dense column is non-zero at the rows of one group of anchors. A group is so small that no
/// sum has many more than `most_aimed_terms` terms.
void add_aimed_probes(const Sums& sums, Index k, SparseProbes& probes) {
  const double root = std::pow(most_aimed_terms, 1 / static_cast<double>(sums.factors));
  const auto group_size = static_cast<Index>(std::lround(root));
  const Index groups = divide_up(sums.anchors.size(), group_size);
  // For each operand, its anchors' rows, each with its group.
  std::vector<std::vector<std::pair<Index, Index>>> rows(sums.operands);
  for (std::size_t operand = 0; operand < sums.operands; ++operand) {
    for (Index i = 0; i < sums.anchors.size(); ++i)
      rows[operand].emplace_back(sums.anchors[i][operand], i / group_size);
    std::ranges::sort(rows[operand]);
  }
  for (Index probe = 0; probe < std::min(divide_up(groups, k), most_aimed_probes); ++probe) {
    probes.push_back(ruled_operands([=]<class T>(T, Index operand, Index j, Index c) {
      const bool is_set =
          std::ranges::binary_search(rows[operand], std::pair(j, (probe * k + c) % groups));
      return unit_or_zero<T>(is_set, random_bits(operand, j, c));
    }));
  }
}

/// Deals each operand's rows at random into classes, and lets one class of each be non-zero. A
/// whole cycle of probes shows every term once. The last of several operands takes the sum of the
/// others' classes, so that the cycle is whole whichever operand MTTKRP leaves out.
void add_covering_probes(const Sums& sums, Dtype dtype, Index k, SparseProbes& probes) {
  const Index parts = divide_up(sums.longest, terms_to_see_one_term(dtype));
  if (parts < 2) return;
  const auto factors = static_cast<double>(sums.factors);
  const auto classes =
      static_cast<Index>(std::ceil(std::pow(static_cast<double>(parts), 1 / factors)));
  const auto cycle =
      static_cast<Index>(std::llround(std::pow(static_cast<double>(classes), factors)));
  const Index affordable = std::max<Index>(static_cast<Index>(most_covering_work / sums.work), 2);
  for (Index probe = 0; probe < std::min({cycle, affordable, most_covering_probes}); ++probe) {
    // The dense columns start at different places in the cycle.
    std::vector<Index> chosen(sums.operands * k, 0);
    for (Index c = 0; c < k; ++c) {
      Index digits = (probe + c * divide_up(cycle, k)) % cycle;
      for (std::size_t operand = 0; operand < sums.factors; ++operand, digits /= classes) {
        chosen[operand * k + c] = digits % classes;
        if (sums.operands > sums.factors) chosen[sums.factors * k + c] += digits % classes;
      }
    }
    probes.push_back(ruled_operands([=]<class T>(T, Index operand, Index j, Index c) {
      const Index bits = random_bits(operand, j, 0) >> 32;
      return unit_or_zero<T>(bits * classes >> 32 == chosen[operand * k + c] % classes,
                             bits >> c % 8);
    }));
  }
}

SparseProbes make_probes(Sums sums, Dtype dtype, Index k, const Processes& processes) {
  agree_across(processes, sums);
  SparseProbes probes;
  add_aimed_probes(sums, k, probes);
  add_covering_probes(sums, dtype, k, probes);
  return probes;
}

Longest find_long_rows(const Matrix& matrix, Index shortest) {
  Longest rows(most_anchors / 4);
  Buffer<Index> offsets;
  for_each_batch({0, matrix.rows.count}, [&](Range batch) {
    if (matrix.row_offsets[batch.end] - matrix.row_offsets[batch.begin] <= shortest) return;
    matrix.row_offsets.read({batch.begin, batch.end + 1}, offsets);
    for (Index i = 0; i < batch.size(); ++i)
      rows.consider(batch.begin + i, offsets[i + 1] - offsets[i]);
  });
  return rows;
}

/// The first, the middle and the last entry of a slice.
std::vector<Index> landmarks_of_slice(const CooTensor& tensor, std::size_t mode, Index index,
                                      Index length) {
  std::vector<Index> entries;
  for (Index entry = 0, seen = 0; seen < length; ++entry) {
    if (tensor.id(entry, mode) != index) continue;
    if (seen == 0 || seen == length / 2 || seen + 1 == length) entries.push_back(entry);
    ++seen;
  }
  return entries;
}

}  // namespace

SparseProbes sparse_probes_for(const Matrix& matrix, Dtype dtype, Index k,
                               const Processes& processes) {
  if (is_integer(dtype)) return {};
  const Longest rows = find_long_rows(matrix, terms_to_see_rounding(dtype));
  if (!needs_probes(matrix, dtype, rows.length(), 2 * largest_probe_element, processes)) return {};
  const auto elements =
      static_cast<double>(matrix.nnz() + matrix.rows.count + matrix.columns.count);
  Sums sums{.longest = rows.length(), .work = elements * static_cast<double>(k)};
  const auto aim_at = [&](Index entry) {
    sums.anchors.push_back({logical_index(matrix.columns, matrix.column_ids[entry])});
  };
  // Vector loops go wrong at the ends of a row.
  for (const auto& [length, row] : rows.kept()) {
    aim_at(matrix.row_offsets[row]);
    aim_at(matrix.row_offsets[row + 1] - 1);
  }
  while (sums.longest > 0 && sums.anchors.size() < most_anchors)
    aim_at(matrix.row_offsets[rows.kept().front().second] +
           scramble(sums.anchors.size()) % sums.longest);
  return make_probes(std::move(sums), dtype, k, processes);
}

SparseProbes sparse_probes_for(const CooTensor& tensor, const Matrix& matrix, Dtype dtype, Index k,
                               const Processes& processes) {
  if (tensor.order < 2) return {};
  Sums sums{.operands = tensor.order, .factors = tensor.order - 1};
  std::vector<Longest> slices(tensor.order, Longest(2));
  for (const std::size_t mode : tensor.all_modes()) {
    const Buffer<Index> sizes = tensor.slice_sizes(mode);
    for (Index index = 0; index < sizes.size(); ++index) slices[mode].consider(index, sizes[index]);
    sums.longest = std::max(sums.longest, slices[mode].length());
    sums.work += static_cast<double>((tensor.nnz() * sums.factors + tensor.size(mode)) * k);
  }
  const double largest_product =
      is_single_precision(dtype)
          ? 1
          : std::pow(largest_probe_element, static_cast<double>(sums.factors));
  if (!needs_probes(matrix, dtype, sums.longest, largest_product, processes)) return {};
  for (const std::size_t mode : tensor.all_modes()) {
    for (const auto& [length, index] : slices[mode].kept()) {
      for (const Index entry : landmarks_of_slice(tensor, mode, index, length)) {
        Anchor& anchor = sums.anchors.emplace_back();
        for (const std::size_t each : tensor.all_modes())
          anchor[each] = logical_index(tensor.modes[each], tensor.id(entry, each));
      }
    }
  }
  return make_probes(std::move(sums), dtype, k, processes);
}

}  // namespace spbench
