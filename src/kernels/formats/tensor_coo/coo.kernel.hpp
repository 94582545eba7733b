// MTTKRP from a sorted list of entries. Each entry multiplies one row of every other mode's factor,
// and adds the product to its row of the result. The entries of a slice of the first mode follow
// each other, so for that mode the sum stays in registers.
#pragma once

#include "kernels/shared/mttkrp_shared.hpp"

namespace spbench::kernel {

template <class Case, class Index, class Settings>
struct CooWalk {
  using T = typename Case::T;
  static constexpr int order = Settings::order;

  template <int Output, class Result>
  static void run(const Arguments& arguments, const MttkrpTask& task, const Result& result) {
    const Factors<Case, order> factors(arguments);
    const Index* indices[order];
    for (int mode = 0; mode < order; ++mode) indices[mode] = arguments.array<Index>(mode);
    const T* values = arguments.array<T>(order);
    const auto entry_at = [&](Size entry) {
      return [&indices, entry](auto mode) -> Size { return indices[mode.value][entry]; };
    };
    const auto prefetch = [&](Size entry) __attribute__((always_inline)) {
      const Size ahead = smaller(entry + mttkrp_lookahead, task.end - 1);
      prefetch_entry<Case, Settings, Output>(factors, result, entry_at(ahead));
    };
    for (Size entry = task.begin; entry < task.end;) {
      if constexpr (Output == 0) {
        const Size first = entry;
        const Index row = indices[0][first];
        for_each_strip<Case>([&](auto sum, Size column) {
          for (entry = first; entry < task.end && indices[0][entry] == row; ++entry) {
            prefetch(entry);
            sum = sum + factors.template product<decltype(sum), ~U64{1}>(column, entry_at(entry)) *
                            values[entry];
          }
          result.add(row, column, sum);
        });
      } else {
        prefetch(entry);
        add_entry<Case, Output>(factors, result, values[entry], entry_at(entry));
        ++entry;
      }
    }
  }
};

}  // namespace spbench::kernel
