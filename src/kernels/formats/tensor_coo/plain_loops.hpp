// The kernels of the variant `reference` for a tensor. They are built beforehand, so they take the
// order and the ranks when they are called.
#pragma once

#include <algorithm>
#include <array>

#include "base/index.hpp"
#include "kernels/shared/long_slices.hpp"

namespace spbench {

/// One entry, and the rows that it selects.
template <class Element, class Stored>
struct PlainEntry {
  using T = Element;

  const kernel::Arguments& arguments;
  const kernel::MttkrpPass& pass;
  Index number;

  T value() const { return arguments.array<T>(pass.order)[number]; }
  Index index(Index mode) const { return arguments.array<Stored>(mode)[number]; }
  const T* row(Index mode) const {
    return static_cast<const T*>(arguments.stored_operands[mode]) + index(mode) * pass.ranks[mode];
  }
  T* sums() const { return static_cast<T*>(arguments.result) + index(pass.mode) * pass.k; }
};

template <class Entry>
class MttkrpTerms {
 public:
  using T = typename Entry::T;

  void add(const Entry& entry) { add_scaled(entry, entry.value()); }

 protected:
  void add_scaled(const Entry& entry, T scale) {
    T* sums = entry.sums();
    for_each_term(entry, scale, [&](Index column, T term) { sums[column] += term; });
  }

  /// A term is the scale times one column of every input mode's row.
  template <class Body>
  void for_each_term(const Entry& entry, T scale, Body body) {
    const auto take_columns = [&](Range columns) {
      std::fill_n(terms_.data(), columns.size(), scale);
      for (Index mode = 0; mode < entry.pass.order; ++mode) {
        if (mode == entry.pass.mode) continue;
        const T* row = entry.row(mode) + columns.begin;
        for (Index c = 0; c < columns.size(); ++c) terms_[c] *= row[c];
      }
      for (Index c = 0; c < columns.size(); ++c) body(columns.begin + c, terms_[c]);
    };
    for_each_batch({0, entry.pass.k}, take_columns, terms_.size());
  }

 private:
  std::array<T, 256> terms_{};
};

template <class Entry>
struct PoissonTerms : private MttkrpTerms<Entry> {
  using T = typename Entry::T;

  void add(const Entry& entry) {
    const T* own = entry.row(entry.pass.mode);
    T model = 0;
    this->for_each_term(entry, 1, [&](Index column, T term) { model += term * own[column]; });
    this->add_scaled(entry,
                     entry.value() / std::max(model, static_cast<T>(kernel::least_model_value)));
  }
};

template <class Entry>
struct TtmcTerms {
  using T = typename Entry::T;

  static void add(const Entry& entry) { add_from(0, entry, entry.value(), entry.sums()); }

  /// Adds the Kronecker product of the rows from this mode on, and returns where it ends.
  static T* add_from(Index mode, const Entry& entry, T scale, T* sums) {
    if (mode == entry.pass.mode) ++mode;
    const bool is_last = mode + (entry.pass.mode > mode ? 2 : 1) == entry.pass.order;
    const T* row = entry.row(mode);
    const Index rank = entry.pass.ranks[mode];
    if (is_last) {
      for (Index c = 0; c < rank; ++c) sums[c] += scale * row[c];
      return sums + rank;
    }
    for (Index c = 0; c < rank; ++c) sums = add_from(mode + 1, entry, scale * row[c], sums);
    return sums;
  }
};

template <class T, class Stored, template <class Entry> class Adder>
struct PlainLoop {
  const kernel::Arguments& arguments;
  const kernel::MttkrpPass& pass;

  template <class Body>
  void update(Index row, Body body) const {
    body(static_cast<T*>(arguments.result) + row * pass.k);
  }

  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const auto& pass = *static_cast<const kernel::MttkrpPass*>(arguments.facts);
    Adder<PlainEntry<T, Stored>> terms;
    std::fill_n(static_cast<T*>(arguments.result), pass.rows * pass.k, T{});
    kernel::walk_in_blocks<T>(*pass.tasks, pass.k, PlainLoop{arguments, pass},
                              [&](Index begin, Index end) {
                                for (Index entry = begin; entry < end; ++entry)
                                  terms.add({arguments, pass, entry});
                              });
  }

  static constexpr kernel::Phases phases{{multiply}};
};

}  // namespace spbench
