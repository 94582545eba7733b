// CP-APR's update from slim. The model's value at an entry is a dot product of what its fibre has
// in registers and the entry's own rows. Those rows are still in the cache when the quotient is
// known, so nothing is stored for an entry. Its copies have no twins, whose quotients would differ.
#pragma once

#include "kernels/formats/tensor_slim/copy.kernel.hpp"

namespace spbench::kernel {

template <class Cursor>
class PoissonFibreWalk {
 public:
  using Rows = typename Cursor::Rows;
  static constexpr Size output = Cursor::output;

  static void run(const Arguments& arguments, const MttkrpTask& task, int /*part*/) {
    Cursor::for_each_band(arguments, task,
                          [&](const FibreWindow& first, const FibreWindow& end, T* band) {
                            walk_band(arguments, first, end, band);
                          });
  }

 private:
  using T = typename Rows::T;
  static constexpr int k = Rows::k;
  using Row = StripSum<T, k>;
  /// The entries whose divisions overlap.
#ifndef BATCH
#define BATCH 4
#endif
  static constexpr int batch = BATCH;

  [[gnu::noinline]] static void walk_band(const Arguments& arguments, const FibreWindow& first,
                                          const FibreWindow& end, T* band) {
    Cursor cursor(arguments, first, band, 0);
    const FibreGroup* groups = Cursor::groups(arguments);
    for (Size i = first.first_group; i < end.first_group; ++i) {
      const FibreGroup group = groups[i];
      for (Size left = group.count; left > 0; --left) {
        if constexpr (Cursor::sums_entries) {
          gather_fibre(cursor, group.length);
        } else {
          scatter_fibre(cursor, group.length);
        }
      }
    }
  }

  [[gnu::always_inline]] static void gather_fibre(Cursor& cursor, Size length) {
    T* row = cursor.result_row();
    Row model;
    model.template add<true>(RowProduct<T, 1>{{cursor.own_factor_row()}, 1});
    const auto fibre = cursor.template next<k, false>();
    model.multiply(fibre);
    Row sum{};
    for (; length >= batch; length -= batch) gather<batch>(cursor, model, sum);
    for (; length > 0; --length) gather<1>(cursor, model, sum);
    sum.add_product_to(row, fibre);
  }

  template <int Count>
  [[gnu::always_inline]] static void gather(Cursor& cursor, const Row& model, Row& sum) {
    decltype(cursor.template next<k, true>()) entries[Count];
#pragma GCC unroll 8
    for (auto& entry : entries) {
      entry = cursor.template next<k, true>();
      const T value = entry.scale;
      entry.scale = 1;
      entry.scale = divide_by_model(value, model.dot(entry));
    }
#pragma GCC unroll 8
    for (const auto& entry : entries) sum.template add<false>(entry);
  }

  [[gnu::always_inline]] static void scatter_fibre(Cursor& cursor, Size length) {
    Row fibre;
    fibre.template add<true>(cursor.template next<k, false>());
    for (; length >= batch; length -= batch) scatter<batch>(cursor, fibre);
    for (; length > 0; --length) scatter<1>(cursor, fibre);
  }

  template <int Count>
  [[gnu::always_inline]] static void scatter(Cursor& cursor, const Row& fibre) {
    decltype(cursor.template next<k, true>()) entries[Count];
    T* rows[Count];
#pragma GCC unroll 8
    for (int i = 0; i < Count; ++i) {
      rows[i] = cursor.result_row();
      const RowProduct<T, 1> own{{cursor.own_factor_row()}, 1};
      auto& entry = entries[i] = cursor.template next<k, true>();
      const T value = entry.scale;
      entry.scale = 1;
      Row product = fibre;
      product.multiply(entry);
      entry.scale = divide_by_model(value, product.dot(own));
    }
#pragma GCC unroll 8
    for (int i = 0; i < Count; ++i) fibre.add_product_to(rows[i], entries[i]);
  }
};

}  // namespace spbench::kernel
