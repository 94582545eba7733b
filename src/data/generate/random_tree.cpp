// A stretch of a mode's indices is halved again and again, and a seeded draw says how many of its
// nodes and entries go to each half. A half that has no wanted entry is never entered.
#include "data/generate/random_tree.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <vector>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench::generate {
namespace {

double unit_draw(Index& state) { return (to_signed_unit(state = scramble(state)) + 1) / 2; }

/// How many of `draws` items, drawn without replacement from `population`, come from a part that
/// makes up `fraction` of it. Many draws are approximated by a bell curve.
double count_drawn(Index draws, double population, double fraction, Index& state) {
  constexpr Index few = 8;
  const auto count = static_cast<double>(draws);
  if (draws > few) {
    const double variance =
        count * fraction * (1 - fraction) * std::max(0.0, 1 - count / population);
    double bell = -1.5;
    for (int i = 0; i < 3; ++i) bell += unit_draw(state);
    return count * fraction + 2 * bell * std::sqrt(variance);
  }
  double drawn = 0;
  for (Index i = 0; i < draws; ++i) {
    if (unit_draw(state) * (population - static_cast<double>(i)) < fraction * population - drawn)
      ++drawn;
  }
  return drawn;
}

Index round_into(double number, Index low, Index high) {
  if (number >= static_cast<double>(high)) return high;
  return std::clamp(static_cast<Index>(std::round(std::max(number, 0.0))), low, high);
}

/// The fraction after weighting its side by `weight`, and the other by one less that.
double tilt(double fraction, double weight) {
  return fraction * weight / (fraction * weight + (1 - fraction) * (1 - weight));
}

struct Stretch {
  std::size_t mode = 0;
  Range indices;
  Index nodes = 0;  ///< The indices that have entries, or 0 if that is left to chance.
  Range entries;
  Index state = 0;
  bool holds_corner = true;
};

class TreeWalk {
 public:
  TreeWalk(const TreeShape& shape, Index seed, Range wanted, Entries& batch, Index first)
      : shape_(shape), seed_(seed), wanted_(wanted), batch_(batch), first_(first) {
    for (std::size_t mode = 0; mode < shape.sizes.size(); ++mode) {
      room_[mode] = saturating_product(std::span(shape.sizes).subspan(mode + 1));
    }
  }

  void run() { enter_mode({.indices = {}, .entries = {0, shape_.count}, .state = seed_}); }

  /// Only the last mode, for the entries of one row.
  void run_row(Range entries, Index state) {
    enter_mode({.mode = shape_.sizes.size() - 1,
                .indices = {},
                .entries = entries,
                .state = state,
                .holds_corner = entries.end == shape_.count});
  }

 private:
  Index room_under(Index nodes, std::size_t mode) const {
    return saturating_product(std::array{nodes, room_[mode]});
  }

  void enter_mode(Stretch stretch) {
    const Index size = shape_.sizes[stretch.mode];
    const Index count = stretch.entries.size();
    stretch.indices = {0, size};
    if (!shape_.entries_a_node.empty()) {
      stretch.nodes = round_into(static_cast<double>(count) / shape_.entries_a_node[stretch.mode],
                                 divide_up(count, room_[stretch.mode]), std::min(count, size));
    }
    if (shape_.repeats_slices && stretch.mode == 1) {
      stretch.state = ~seed_;
      stretch.holds_corner = true;
    }
    walk(stretch);
  }

  void walk(Stretch stretch) {
    while (stretch.indices.size() > 1) {
      const Stretch left = split_off_left(stretch);
      if (is_wanted(left) && !is_wanted(stretch)) {
        stretch = left;
      } else if (is_wanted(left)) {
        walk(left);
      }
    }
    const Index end = std::min(stretch.entries.end, wanted_.end);
    for (Index entry = std::max(stretch.entries.begin, wanted_.begin); entry < end; ++entry) {
      batch_.coordinates[stretch.mode][first_ + entry - wanted_.begin] = stretch.indices.begin;
    }
    if (++stretch.mode < shape_.sizes.size()) enter_mode(stretch);
  }

  bool is_wanted(const Stretch& stretch) const {
    return std::max(stretch.entries.begin, wanted_.begin) <
           std::min(stretch.entries.end, wanted_.end);
  }

  /// Leaves `right` with the other half.
  Stretch split_off_left(Stretch& right) const {
    Stretch left = right;
    const auto size = static_cast<double>(right.indices.size());
    right.indices.begin += right.indices.size() / 2;
    left.indices.end = right.indices.begin;
    double fraction = static_cast<double>(left.indices.size()) / size;
    if (shape_.is_skewed) fraction = tilt(fraction, popularity(left));

    const Index count = right.entries.size();
    const Index corner = right.holds_corner ? 1 : 0;
    Index taken = 0;
    if (right.nodes == 0) {
      const double positions = size * static_cast<double>(room_[left.mode]);
      taken = round_into(count_drawn(count, positions, fraction, right.state),
                         count - std::min(count, room_under(right.indices.size(), left.mode)),
                         std::min(count - corner, room_under(left.indices.size(), left.mode)));
    } else {
      left.nodes = round_into(count_drawn(right.nodes, size, fraction, right.state),
                              right.nodes - std::min(right.nodes, right.indices.size()),
                              std::min(right.nodes - corner, left.indices.size()));
      right.nodes -= left.nodes;
      taken = entries_of_left(left, right, count);
    }
    right.entries.begin += taken;
    left.entries.end = right.entries.begin;
    left.holds_corner = false;
    left.state = ~right.state;
    return left;
  }

  /// Depends on the indices alone, so the same ones are popular under every node.
  double popularity(const Stretch& left) const {
    return 0.5 + 0.35 * to_signed_unit(scramble((seed_ + left.mode) ^ left.indices.end << 8));
  }

  /// Every node has one entry, and the others are dealt by the number of nodes.
  Index entries_of_left(const Stretch& left, Stretch& right, Index count) const {
    if (left.nodes == 0 || right.nodes == 0) return left.nodes == 0 ? 0 : count;
    const auto nodes = static_cast<double>(left.nodes + right.nodes);
    double fraction = static_cast<double>(left.nodes) / nodes;
    if (shape_.is_skewed)
      fraction = tilt(fraction, 0.5 + (unit_draw(right.state) - 0.5) * 1.7 / std::sqrt(nodes));
    const double fair =
        static_cast<double>(left.nodes) + (static_cast<double>(count) - nodes) * fraction;
    return round_into(
        fair, std::max(left.nodes, count - std::min(count, room_under(right.nodes, left.mode))),
        std::min(count - right.nodes, room_under(left.nodes, left.mode)));
  }

  const TreeShape& shape_;
  Index seed_;
  Range wanted_;
  Entries& batch_;
  Index first_;
  std::array<Index, max_order> room_{};  ///< For each mode, the positions under one node.
};

/// Deals entries to rows by halving, as the tree does. With a power law, most of what a stretch has
/// beyond the usual lies in one row, so one half gets its usual share and the other gets the rest.
class LongRows {
 public:
  LongRows(Index rows, Index entries, Index longest, double tail) : longest_(longest), tail_(tail) {
    const double mean = static_cast<double>(entries) / static_cast<double>(rows);
    while (shortest_ < mean && usual_entries(rows) < static_cast<double>(entries))
      shortest_ *= 1.02;
  }

  /// Calls `visit(row, entries)` in order, for each row that has a wanted entry.
  template <class Visit>
  void walk(Range rows, Range entries, Index state, Range wanted, const Visit& visit) const {
    if (entries.end <= wanted.begin || entries.begin >= wanted.end) return;
    if (rows.size() == 1) return visit(rows.begin, entries);
    const Index middle = rows.begin + rows.size() / 2;
    const bool is_left_usual = unit_draw(state) < 0.5;
    const Index usual_rows = is_left_usual ? middle - rows.begin : rows.end - middle;
    const Index other_rows = rows.size() - usual_rows;
    const Index count = entries.size();
    const double fair = static_cast<double>(count) * static_cast<double>(usual_rows) /
                        static_cast<double>(rows.size());
    // The draw takes it from that of half as many rows up to that of twice as many.
    const double luck = std::exp2(2 * unit_draw(state) - 1);
    const Index usual =
        round_into(std::min(static_cast<double>(usual_rows) *
                                usual_mean(luck * static_cast<double>(usual_rows)),
                            fair),
                   std::max(usual_rows, count - std::min(count, room_of(other_rows))),
                   std::min(count - other_rows, room_of(usual_rows)));
    const Index cut = is_left_usual ? entries.begin + usual : entries.end - usual;
    walk({rows.begin, middle}, {entries.begin, cut}, ~state, wanted, visit);
    walk({middle, rows.end}, {cut, entries.end}, state, wanted, visit);
  }

 private:
  Index room_of(Index rows) const { return saturating_product(std::array{rows, longest_}); }

  /// The mean of the law, cut off at the longest row that so many rows usually have.
  double usual_mean(double rows) const {
    const double reach =
        std::min(std::pow(rows + 1, 1 / tail_), static_cast<double>(longest_) / shortest_);
    return shortest_ * (std::pow(reach, 1 - tail_) - tail_) / (1 - tail_);
  }
  double usual_entries(Index rows) const {
    return static_cast<double>(rows) * usual_mean(static_cast<double>(rows));
  }

  Index longest_;
  double tail_;
  double shortest_ = 0.5;
};

}  // namespace

Pattern random_tree_with_long_rows(const TreeShape& shape, Index rows, double tail, Index seed) {
  Pattern pattern = random_tree(shape, seed);
  const std::size_t last = shape.sizes.size() - 1;
  TreeShape of_rows = shape;
  of_rows.sizes.pop_back();
  of_rows.entries_a_node.pop_back();
  for (double& mean : of_rows.entries_a_node) mean /= shape.entries_a_node[last - 1];

  rows = of_rows.count = std::min(std::max(rows, divide_up(shape.count, shape.sizes[last])),
                                  saturating_product(of_rows.sizes));
  // One row must not be most of its mode or of the tensor, unless the rows are too few for that.
  const Index longest =
      std::max(std::min(shape.sizes[last] / 2, shape.count / 32), divide_up(shape.count, rows));
  pattern.read = [shape, rows, last, seed = scramble(seed),
                  read_rows = random_tree(of_rows, seed).read,
                  lengths = LongRows(rows, shape.count, longest, tail)](Range range, Entries& batch,
                                                                        Index first) {
    std::vector<Range> row_entries;
    Index end_row = 0;
    TreeWalk columns(shape, seed, range, batch, first);
    lengths.walk({0, rows}, {0, shape.count}, seed, range, [&](Index row, Range entries) {
      columns.run_row(entries, scramble(seed + row));
      row_entries.push_back(
          {std::max(entries.begin, range.begin), std::min(entries.end, range.end)});
      end_row = row + 1;
    });
    Entries heads(last);
    heads.resize(row_entries.size());
    if (!row_entries.empty()) read_rows({end_row - row_entries.size(), end_row}, heads, 0);
    for (std::size_t mode = 0; mode < last; ++mode) {
      for (Index row = 0; row < row_entries.size(); ++row) {
        std::fill_n(&batch.coordinates[mode][first + row_entries[row].begin - range.begin],
                    row_entries[row].size(), heads.coordinates[mode][row]);
      }
    }
  };
  return pattern;
}

Pattern random_tree(TreeShape shape, Index seed) {
  if (shape.count > INT64_MAX) throw InputError("there would be 2^63 entries or more");
  if (shape.count > saturating_product(shape.sizes)) {
    throw InputError(fmt::format("{} has no room for {} entries", shape_text(shape.sizes),
                                 with_commas(shape.count)));
  }
  Pattern pattern{shape.sizes, shape.count, {}};
  pattern.read = [shape = std::move(shape), seed = scramble(seed)](Range range, Entries& batch,
                                                                   Index first) {
    TreeWalk(shape, seed, range, batch, first).run();
  };
  return pattern;
}

}  // namespace spbench::generate
