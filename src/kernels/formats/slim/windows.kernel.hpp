// How the threads get their windows. Each starts on its own share, which its caches and its NUMA
// node hold. One that is done helps the others, so that a slow core does not hold up the call.
#pragma once

#include "kernels/formats/slim/layout.kernel.hpp"
#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

template <class T>
T* scratch_after_threads(const Arguments& arguments, int threads) {
  return static_cast<T*>(arguments.scratch) +
         static_cast<Size>(threads) * slim_thread_bytes / sizeof(T);
}

inline Size* next_window_of(const Arguments& arguments, int part) {
  return scratch_after_threads<Size>(arguments, part);
}

template <class T>
T* window_buffers_of(const Arguments& arguments, int part) {
  return scratch_after_threads<T>(arguments, part) + slim_cursor_bytes / sizeof(T);
}

/// Writes out what a window has collected, to a result that may start anywhere.
template <Stores How, class T>
inline void copy_in_lines(const T* collected, Size count, T* result) {
  constexpr Size line = slice_bytes / sizeof(T);
  Size done = 0;
  for (; done < count && !starts_line(result + done); ++done) result[done] = collected[done];
  for (; done + line <= count; done += line) {
    Vector<T> vectors[line / lanes<T>];
    for (Size i = 0; i < line / lanes<T>; ++i)
      vectors[i] = load<Vector<T>>(collected + done + i * lanes<T>);
    store_line<How>(result + done, vectors);
  }
  for (; done < count; ++done) result[done] = collected[done];
}

/// The phase before one that steals windows.
inline void reset_cursor(const Arguments& arguments, int part, int /*parts*/) {
  *next_window_of(arguments, part) = arguments.cuts[part].position;
}

template <bool Stealing, class Body>
[[gnu::always_inline]] inline void for_each_window(const Arguments& arguments, int part, int parts,
                                                   Body body) {
  // Few enough that the atomic step costs nothing, and enough to end together.
  constexpr Size claims_a_share = 64;
  const SlimWindow* windows = SlimView(arguments).windows;
  for (int turn = 0; turn < (Stealing ? parts : 1); ++turn) {
    const int owner = (part + turn) % parts;
    Size first = arguments.cuts[owner].position;
    const Size end = arguments.cuts[owner + 1].position;
    const Size claim = Stealing ? (end - first) / claims_a_share + 1 : end - first;
    do {
      first = Stealing
                  ? __atomic_fetch_add(next_window_of(arguments, owner), claim, __ATOMIC_RELAXED)
                  : first;
      for (Size i = first; i < smaller(first + claim, end); ++i) body(windows + i);
    } while (first + claim < end);
  }
}

}  // namespace spbench::kernel
