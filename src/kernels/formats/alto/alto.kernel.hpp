// MTTKRP from ALTO (Helal and others, ICS 2021). An entry has one number in place of its indices,
// in which their bits are interleaved. Sorting by it keeps neighbours close in every mode, so one
// copy of the tensor serves them all. The kernel takes each index out again with a mask.
#pragma once

#include "kernels/shared/mttkrp_shared.hpp"

namespace spbench::kernel {

/// For each mode in turn, `Masks` has its bits in each word, from the least significant word up.
template <class Case, class Word, class Settings, U64... Masks>
struct AltoWalk {
  static constexpr int order = Settings::order;
  static constexpr int words = sizeof...(Masks) / order;
  static constexpr U64 masks[sizeof...(Masks)] = {Masks...};

  template <int Mode, int First = 0>
  [[gnu::always_inline]] static Size index_in(const Word* position) {
    if constexpr (First == words) {
      return 0;
    } else {
      constexpr U64 mask = masks[Mode * words + First];
      return extract_bits<mask>(position[First]) | index_in<Mode, First + 1>(position)
                                                       << __builtin_popcountll(mask);
    }
  }

  template <int Output, class Result>
  static void run(const Arguments& arguments, const MttkrpTask& task, const Result& result) {
    const Factors<Case, order> factors(arguments);
    const Word* positions = arguments.array<Word>(0);
    const auto* values = arguments.array<typename Case::T>(1);
    const auto entry_at = [&](Size entry) {
      return [position = positions + entry * words](auto mode) {
        return index_in<decltype(mode)::value>(position);
      };
    };
    for (Size entry = task.begin; entry < task.end; ++entry) {
      const Size ahead = smaller(entry + mttkrp_lookahead, task.end - 1);
      prefetch_entry<Case, Settings, Output>(factors, result, entry_at(ahead));
      add_entry<Case, Output>(factors, result, values[entry], entry_at(entry));
    }
  }
};

}  // namespace spbench::kernel
