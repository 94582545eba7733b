// A pass that moves a kernel's bytes and computes nothing. Its arrays advance side by side, as a
// kernel's do. Each thread starts on its own share, and then helps the others.
#pragma once

#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

/// How many entries ahead a pass may prefetch the operand.
[[maybe_unused]] constexpr Size pass_lookahead = 64;

[[maybe_unused]] constexpr Size most_pass_arrays = 128;

/// Whole cache lines.
struct PassArray {
  char* first;
  Size lines;
};

/// On a cache line of its own, and apart from the neighbour that the hardware fetches with it.
struct alignas(128) PassCursor {
  Size next_chunk;
};

struct PassPlan {
  const PassArray* arrays;
  Size read_arrays;  ///< The first arrays are read, and the others are written.
  Size all_arrays;
  Size chunks_a_part;
  Size steps_a_chunk;
  PassCursor* cursors;  ///< One for each part, at 0. Null if no part helps another.
  Stores stores;
  Size steps_of_zeros;  ///< The first steps of each chunk write zeros.

  const void* columns;
  Size entries;
  const char* operand;
  bool prefetches_operand;
};

/// For each entry it reads `RowBytes` of the operand, which may be 0.
template <class Column, Size RowBytes>
class Pass {
  static constexpr Size line_bytes = 64;
  /// The hardware's own prefetcher stops at each 4 KiB, and a kernel that helps it would win.
  static constexpr Size read_lookahead_bytes = 3072;

  /// Goes through one chunk's share of some items, a few at each step.
  struct Walk {
    Size next;
    Size end;
    Size stride;

    [[gnu::always_inline]] Size step() { return next = smaller(next + stride, end); }
  };

  static Walk walk(Size items, Size chunk, Size chunks, Size steps) {
    const Size first = items * chunk / chunks;
    const Size end = items * (chunk + 1) / chunks;
    return {first, end, (end - first + steps - 1) / steps};
  }

  template <bool Prefetches>
  [[gnu::always_inline]] static void gather_rows(const PassPlan& plan, Size entry, Size end) {
    const auto* columns = static_cast<const Column*>(plan.columns);
    const char* operand = plan.operand;
#pragma GCC unroll 8
    for (; entry < end; ++entry) {
      if constexpr (Prefetches)
        prefetch_row<RowBytes>(operand + columns[entry + pass_lookahead] * RowBytes);
      const char* row = operand + columns[entry] * RowBytes;
      for (Size i = 0; i < RowBytes; i += line_bytes) touch(row + i);
    }
  }

  [[gnu::always_inline]] static void read_lines(const char* line, const char* end) {
    for (; line < end; line += line_bytes) {
      __builtin_prefetch(line + read_lookahead_bytes);
      touch(line);
    }
  }

  template <Stores How>
  static void move_chunk(const PassPlan& plan, Size chunk, Size chunks) {
    Walk walks[most_pass_arrays];
    for (Size i = 0; i < plan.all_arrays; ++i)
      walks[i] = walk(plan.arrays[i].lines, chunk, chunks, plan.steps_a_chunk);
    [[maybe_unused]] Walk entries = walk(plan.entries, chunk, chunks, plan.steps_a_chunk);
    for (Size step = 0; step < plan.steps_a_chunk; ++step) {
      const U8 byte = step < plan.steps_of_zeros ? 0 : 0xff;
      Vector<U8> bytes[line_bytes / vector_bytes];
      for (auto& part : bytes) part = Vector<U8>{} + byte;
      if constexpr (RowBytes != 0) {
        const Size first = entries.next;
        if (plan.prefetches_operand) {
          gather_rows<true>(plan, first, entries.step());
        } else {
          gather_rows<false>(plan, first, entries.step());
        }
      }
      for (Size i = 0; i < plan.all_arrays; ++i) {
        char* line = plan.arrays[i].first + walks[i].next * line_bytes;
        const char* end = plan.arrays[i].first + walks[i].step() * line_bytes;
        if (i < plan.read_arrays) {
          read_lines(line, end);
        } else {
          for (; line < end; line += line_bytes) {
            store_line<How>(line, bytes);
            // Keeps the compiler from calling memset instead, which picks its own stores.
            asm volatile("");
          }
        }
      }
    }
  }

  static void move(const Arguments& arguments, int part, int parts) {
    const auto& plan = *static_cast<const PassPlan*>(arguments.facts);
    const auto move_own = plan.stores == Stores::ordinary     ? move_chunk<Stores::ordinary>
                          : plan.stores == Stores::prefetched ? move_chunk<Stores::prefetched>
                                                              : move_chunk<Stores::streamed>;
    const auto shares = static_cast<Size>(parts);
    if (plan.cursors == nullptr) move_own(plan, static_cast<Size>(part), shares);
    for (int turn = 0; plan.cursors != nullptr && turn < parts; ++turn) {
      const auto owner = static_cast<Size>((part + turn) % parts);
      const auto claim = [&] {
        return __atomic_fetch_add(&plan.cursors[owner].next_chunk, 1, __ATOMIC_RELAXED);
      };
      for (Size chunk = claim(); chunk < plan.chunks_a_part; chunk = claim())
        move_own(plan, owner * plan.chunks_a_part + chunk, shares * plan.chunks_a_part);
    }
    finish_streaming();
  }

 public:
  static constexpr Phases phases{{move}};
};

}  // namespace spbench::kernel
