// Loops over a factor in f64 or f32. They need a Team of the problem's size alive.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/on_threads.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::apr {

/// Calls `body(part, elements, range)` on each thread, with its own whole rows.
template <class Body>
void share_rows(Bytes& factor, const Problem& problem, Body body) {
  on_threads(problem.threads, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    const Range rows = share(factor.size() / problem.row_bytes(), part, problem.parts());
    with_real(problem.dtype, [&]<class T>(T) {
      body(part, factor.as<T>(), Range{rows.begin * problem.k, rows.end * problem.k});
    });
  });
}

/// Calls `body(element, position, column)`.
template <class Body>
void for_each_element(Bytes& factor, const Problem& problem, Body body) {
  share_rows(factor, problem, [&, k = problem.k](Index /*part*/, auto* elements, Range own) {
    for (Index first = own.begin; first < own.end; first += k) {
      for (Index c = 0; c < k; ++c) body(elements[first + c], first + c, c);
    }
  });
}

inline void add_column_sums(Bytes& factor, const Problem& problem, std::vector<double>& sums) {
  std::vector<Buffer<double>> parts(problem.parts(), Buffer<double>(problem.k, 0));
  share_rows(factor, problem, [&, k = problem.k](Index part, auto* elements, Range own) {
    double* own_sums = parts[part].data();
    for (Index first = own.begin; first < own.end; first += k) {
      for (Index c = 0; c < k; ++c) own_sums[c] += elements[first + c];
    }
  });
  for (const Buffer<double>& part : parts)
    std::ranges::transform(sums, part, sums.begin(), std::plus());
}

/// A column whose sum is 0 stays as it is.
inline void divide_by_sums(Bytes& factor, const Problem& problem, std::vector<double> sums) {
  std::ranges::replace(sums, 0.0, 1.0);
  for_each_element(factor, problem,
                   [divisors = sums.data()]<class T>(T& element, Index /*position*/, Index c) {
                     element = static_cast<T>(element / divisors[c]);
                   });
}

}  // namespace spbench::apr
