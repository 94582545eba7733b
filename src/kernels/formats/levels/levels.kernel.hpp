// What the loop nests that are generated for TACO's level formats build on (Kjolstad, Kamil, Chou,
// Lugato and Amarasinghe, 2017). The tensor is a tree with a level for each mode. Under the node at
// position p, a dense level of size n has the positions from p x n on, and a sparse level those
// from offsets[p] to offsets[p + 1], each with a coordinate. The last level's positions hold
// values.
#pragma once

#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

struct Span {
  Size begin;
  Size end;
};

struct LevelFacts {
  const Size* sizes;
  /// For each part, its positions on each of the levels that the threads share out.
  const Span* shares;
};

/// Levels count from 1, and the root above them has the one position 0.
template <class P, class Index, int SharedLevels>
struct Levels {
  using T = typename P::T;
  const Arguments& arguments;
  int part;

  const LevelFacts& facts() const { return *static_cast<const LevelFacts*>(arguments.facts); }
  const T* values() const { return arguments.array<T>(0); }
  Size size(int level) const { return facts().sizes[level - 1]; }
  const Index* offsets(int level) const { return arguments.array<Index>(2 * level - 1); }
  const Index* coordinates(int level) const { return arguments.array<Index>(2 * level); }
  Span share(int level) const { return facts().shares[part * SharedLevels + level - 1]; }
};

[[gnu::always_inline]] inline Span dense_children(Size size, Size parent) {
  return {parent * size, parent * size + size};
}

template <class Index>
[[gnu::always_inline]] inline Span sparse_children(const Index* offsets, Size parent) {
  return {offsets[parent], offsets[parent + 1]};
}

[[gnu::always_inline]] inline Span overlap(Span a, Span b) {
  return {larger(a.begin, b.begin), smaller(a.end, b.end)};
}

/// Sums over a span: in vectors if it is long, and then one by one.
template <class T, class Vectors, class Scalars>
[[gnu::always_inline]] inline T sum_over(Span span, Vectors vector_at, Scalars scalar_at) {
  constexpr Size step = 2 * lanes<T>;
  T sum{};
  Size i = span.begin;
  if (i + step <= span.end) {
    Vector<T> first{};
    Vector<T> second{};
    for (; i + step <= span.end; i += step) {
      first += vector_at(i);
      second += vector_at(i + lanes<T>);
    }
    first += second;
    sum = sum_lanes<T, lanes<T>>(first);
  }
  for (; i < span.end; ++i) sum += scalar_at(i);
  return sum;
}

// The innermost loop of SpMV. `operand` is at the first column of this fibre.

template <class T>
[[gnu::always_inline]] inline T dense_dot(Span span, const T* values, const T* operand) {
  return sum_over<T>(
      span,
      [=](Size i) {
        return times(load<Vector<T>>(values + i), load<Vector<T>>(operand + (i - span.begin)));
      },
      [=](Size i) { return times(values[i], operand[i - span.begin]); });
}

template <class T, class Index>
[[gnu::always_inline]] inline T sparse_dot(Span span, const T* values, const Index* coordinates,
                                           const T* operand) {
  return sum_over<T>(
      span,
      [=](Size i) {
        return times(load<Vector<T>>(values + i), gather<T, lanes<T>>(operand, coordinates + i));
      },
      [=](Size i) { return times(values[i], operand[coordinates[i]]); });
}

}  // namespace spbench::kernel
