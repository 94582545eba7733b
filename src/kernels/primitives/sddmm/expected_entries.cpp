#include "kernels/primitives/sddmm/expected_entries.hpp"

#include <cmath>
#include <complex>

namespace spbench::sddmm {
namespace {

void widen_bound(double& bound, double inherited) {
  if (std::isfinite(inherited)) bound += std::copysign(inherited, bound);
}

/// Element i of `target` becomes `value` times element i of `dots`. Its bound is that of one
/// product, plus the dot product's own bound times the value.
template <class T>
void scale_dot(T value, const ExpectedElements& dots, Index i, Strictness strictness,
               ExpectedElements& target) {
  Terms terms(strictness);
  terms.add(value);
  ExactSum<T> product;
  if constexpr (std::integral<T>) {
    product.add(value, &dots.integers[i]);
    product.write(terms, target, i);
  } else if constexpr (ComplexElement<T>) {
    const std::complex dot(dots.sums[2 * i], dots.sums[2 * i + 1]);
    product.add(value, &dot);
    product.write(terms, target, i);
    for (const Index part : {2 * i, 2 * i + 1}) {
      widen_bound(target.bounds[part], std::abs(value.real() * dots.bounds[part]) +
                                           std::abs(value.imag() * dots.bounds[part ^ 1]));
    }
  } else {
    product.add(value, &dots.sums[i]);
    product.write(terms, target, i);
    widen_bound(target.bounds[i], std::abs(value * dots.bounds[i]));
  }
}

template <class T>
void expect_sampled_dots(const ReferenceInput& input, Range entries, ExpectedElements& target) {
  const Matrix& matrix = input.sparse.matrix;
  const Index k = input.problem.k;
  Buffer<Index> rows;
  Buffer<Index> columns;
  Buffer<T> values(entries.size());
  matrix.read_row_ids(entries, rows);
  matrix.column_ids.read(entries, columns);
  matrix.read_elements(entries, input.problem.dtype, values.data());
  // The operands are always finite, and whole for the probe, so only their number matters.
  Terms terms(input.strictness);
  for (Index c = 0; c < k; ++c) terms.add(T{1});
  ExpectedElements dots;
  dots.resize(input.problem.dtype, entries.size());
  for (Index i = 0; i < entries.size(); ++i) {
    const T* u = input.operands[0]->as<T>() + rows[i] * k;
    const T* v = input.operands[1]->as<T>() + columns[i] * k;
    ExactSum<T> dot;
    for (Index c = 0; c < k; ++c) dot.add(u[c], v + c);
    dot.write(terms, dots, i);
    scale_dot(values[i], dots, i, input.strictness, target);
  }
}

}  // namespace

void expect_entries(const ReferenceInput& input, Range entries, ExpectedElements& target) {
  with_element(input.problem.dtype,
               [&]<class T>(T) { expect_sampled_dots<T>(input, entries, target); });
}

}  // namespace spbench::sddmm
