// CP-APR's update from slim. An entry's dot product, division and sum depend on each other, and
// take longer in a row than the processor can overlap. So a few dozen entries go through each of
// the three together. Their rows are still in the cache for the third, which is an MTTKRP.
//
// Its copies have no twins, whose quotients would differ.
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
  /// Whole fibres are taken together up to so many entries, whose rows fit the first-level cache.
  static constexpr Size batch = smaller(8192 / (k * sizeof(T)), longest_fibre);

  [[gnu::noinline]] static void walk_band(const Arguments& arguments, const FibreWindow& first,
                                          const FibreWindow& end, T* band) {
    Cursor cursor(arguments, first, band, 0);
    const FibreGroup* groups = Cursor::groups(arguments);
    alignas(64) T quotients[longest_fibre];
    alignas(64) T models[longest_fibre];
    for (Size i = first.first_group; i < end.first_group; ++i) {
      const FibreGroup group = groups[i];
      const Size most = larger(batch / group.length, 1);
      for (Size done = 0; done < group.count; done += most) {
        const Size count = smaller(most, group.count - done);
        evaluate(cursor, count, group.length, quotients, models);
        for (Size entry = 0; entry < count * group.length; ++entry)
          quotients[entry] = divide_by_model(quotients[entry], models[entry]);
        add(cursor, count, group.length, quotients);
      }
    }
  }

  /// Lists the next fibres' values, and the model's.
  [[gnu::always_inline]] static void evaluate(Cursor cursor, Size count, Size length, T* values,
                                              T* models) {
    for (; count > 0; --count) {
      Row fibre;
      if constexpr (Cursor::sums_entries) {
        fibre.template add<true>(RowProduct<T, 1>{{cursor.own_factor_row()}, 1});
        fibre.multiply(cursor.template next<k, false>());
      } else {
        fibre.template add<true>(cursor.template next<k, false>());
      }
      Size left = length;
      do {
        const T* own = Cursor::sums_entries ? nullptr : cursor.own_factor_row();
        auto entry = cursor.template next<k, true>();
        *values++ = entry.scale;
        entry.scale = 1;
        if constexpr (Cursor::sums_entries) {
          *models++ = fibre.dot(entry);
        } else {
          *models++ = fibre.dot(entry.times(own));
        }
      } while (--left > 0);
    }
  }

  [[gnu::always_inline]] static void add(Cursor& cursor, Size count, Size length,
                                         const T* quotients) {
    const auto next_entry = [&]() __attribute__((always_inline)) {
      auto entry = cursor.template next<k, true, false>();
      entry.scale = *quotients++;
      return entry;
    };
    for (; count > 0; --count) {
      Row sum;
      if constexpr (Cursor::sums_entries) {
        sum.template add<true>(next_entry());
        for (Size left = length; left > 1; --left) sum.template add<false>(next_entry());
        T* row = cursor.result_row();
        sum.add_product_to(row, cursor.template next<k, false, false>());
      } else {
        sum.template add<true>(cursor.template next<k, false, false>());
        for (Size left = length; left > 0; --left) {
          T* row = cursor.result_row();
          sum.add_product_to(row, next_entry());
        }
      }
    }
  }
};

}  // namespace spbench::kernel
