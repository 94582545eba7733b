#pragma once

#include "kernels/shared/dense.hpp"

namespace spbench::kernel {

constexpr int widest_power_of_two(int limit) {
  return limit < 2 ? 1 : 2 * widest_power_of_two(limit / 2);
}

/// `Width` running sums in registers, as full vectors followed by ever narrower ones.
template <class T, int Width>
struct Sums {
  static constexpr int head_width = widest_power_of_two(Width < lanes<T> ? Width : lanes<T>);
  using Head = Vector<T, head_width>;
  Head head{};
  Sums<T, Width - head_width> rest;

  /// Sum i gains `scale * row[i]`.
  template <class Row>
  [[gnu::always_inline]] void add_scaled(T scale, Row row) {
    head += times(scale, row.template read<head_width>());
    rest.add_scaled(scale, row.at(0, head_width));
  }

  template <class Row>
  [[gnu::always_inline]] void add_row(Row row) {
    head += row.template read<head_width>();
    rest.add_row(row.at(0, head_width));
  }

  /// Sum i gains `values[i] * operand[i]`.
  [[gnu::always_inline]] void add_products(const T* values, const T* operand) {
    head += times(load<Head>(values), load<Head>(operand));
    rest.add_products(values + head_width, operand + head_width);
  }

  /// Sum i gains `values[i] * operand[columns[i]]`.
  template <class Index>
  [[gnu::always_inline]] void add_gathered(const T* values, const Index* columns,
                                           const T* operand) {
    head += times(load<Head>(values), gather<T, head_width>(operand, columns));
    rest.add_gathered(values + head_width, columns + head_width, operand);
  }

  [[gnu::always_inline]] void add(const Sums& other) {
    head += other.head;
    rest.add(other.rest);
  }

  template <bool Streaming = false, class Row>
  [[gnu::always_inline]] void write(Row row) const {
    row.template write<head_width, Streaming>(head);
    rest.template write<Streaming>(row.at(0, head_width));
  }

  template <class Row>
  [[gnu::always_inline]] void add_to(Row row) const {
    row.template add<head_width>(head);
    rest.add_to(row.at(0, head_width));
  }
};

template <class T>
struct Sums<T, 0> {
  template <class Row>
  void add_scaled(T /*scale*/, Row /*row*/) {}
  template <class Row>
  void add_row(Row /*row*/) {}
  void add_products(const T* /*values*/, const T* /*operand*/) {}
  template <class Index>
  void add_gathered(const T* /*values*/, const Index* /*columns*/, const T* /*operand*/) {}
  void add(const Sums& /*other*/) {}
  template <bool Streaming, class Row>
  void write(Row /*row*/) const {}
  template <class Row>
  void add_to(Row /*row*/) const {}
};

/// Writes the sums of `Width` rows of a vector, of which only the first `count` may exist.
template <bool Streaming, class T, int Width>
[[gnu::always_inline]] inline void write_rows(const Sums<T, Width>& sums, T* result, Size count) {
  if (count >= Width) return sums.template write<Streaming>(WriteArray<T>{result});
  T all[Width];
  sums.write(WriteArray<T>{all});
  for (Size i = 0; i < count; ++i) result[i] = all[i];
}

}  // namespace spbench::kernel
