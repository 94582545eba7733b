#include "bench/check/layer_check.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/numbers.hpp"

namespace spbench::gcn {
namespace {

/// Sums, and what they would be if no term were negative.
struct Sums {
  explicit Sums(Index count) : values(count, 0), magnitudes(count, 0) {}

  Buffer<double> values;
  Buffer<double> magnitudes;
};

template <class T>
void add_product(View<T> matrix, const Sums& vector, Sums& sums) {
  matrix.for_each({0, matrix.rows}, [&](Index position, Index row, Index column) {
    const double element = matrix.first[position];
    sums.values[row] += element * vector.values[column];
    sums.magnitudes[row] += std::abs(element) * vector.magnitudes[column];
  });
}

/// For results that took `roundings` in T, against sums of `terms` in double.
template <class T>
double worst_error(std::span<const double> found, const Sums& expected, Index roundings,
                   Index terms) {
  using Limits = std::numeric_limits<T>;
  const double relative = static_cast<double>(roundings) * Limits::epsilon() +
                          static_cast<double>(terms) * std::numeric_limits<double>::epsilon();
  const double underflow = static_cast<double>(roundings * terms) * Limits::denorm_min();
  double worst = 0;
  for (Index i = 0; i < found.size(); ++i) {
    if (!(expected.magnitudes[i] < Limits::max()))
      throw Unsupported(
          "the layer's sums could overflow; '--values ones' replaces every value with 1");
    const double fraction = std::abs(found[i] - expected.values[i]) /
                            (2 * relative * expected.magnitudes[i] + underflow);
    worst = fraction < unbounded ? std::max(worst, fraction) : unbounded;
  }
  return worst;
}

template <class T>
struct Factors {
  View<T> left;
  View<T> right;
};

/// Freivalds's test that `found` is the sum of the products: both sides multiply a random vector,
/// which is k times cheaper than the products themselves.
template <class T>
double product_error(View<T> found, std::initializer_list<Factors<T>> products, Index roundings) {
  Sums probe(found.columns);
  for (Index i = 0; i < found.columns; ++i) {
    const double unit = to_signed_unit(scramble(i));
    probe.values[i] = (unit + std::copysign(1, unit)) / 2;
    probe.magnitudes[i] = std::abs(probe.values[i]);
  }
  Sums expected(found.rows);
  Index terms = found.columns;
  for (const auto& [left, right] : products) {
    Sums inner(right.rows);
    add_product(right, probe, inner);
    add_product(left, inner, expected);
    terms += right.rows;
  }
  Sums sums(found.rows);
  add_product(found, probe, sums);
  return worst_error<T>(sums.values, expected, roundings, terms);
}

/// For the steps that cannot round differently.
template <class T, class Expected>
double exact_error(View<T> found, Expected expected) {
  std::atomic<bool> differs{false};
  parallel_ranges(found.rows, batch_size, [&](Range rows) {
    found.for_each(rows, [&](Index position, Index row, Index column) {
      const T want = expected(row, column);
      const T got = found.first[position];
      if (got != want && !(std::isnan(got) && std::isnan(want))) differs = true;
    });
  });
  return differs ? unbounded : 0;
}

}  // namespace

template <class T>
template <class Expected>
double LayerCheck<T>::compare_halves(typename Layer<T>::Halves& found, Expected expected) {
  double worst = 0;
  for (const Half half : halves) {
    const View<T> output = layer_.output[half].view();
    const View<T> remembered = layer_.gradient[half].view();
    const View<T> input = &found == &layer_.output ? remembered : output;
    worst = std::max(worst, exact_error(found[half].view(), [&](Index row, Index column) {
                       return expected(input.at(row, column), row, half * layer_.k + column);
                     }));
  }
  return worst;
}

template <class T>
void LayerCheck<T>::remember_output() {
  for (const Half half : halves) {
    std::copy_n(layer_.output[half].view().first, layer_.size * layer_.k,
                layer_.gradient[half].view().first);
  }
}

template <class T>
double LayerCheck<T>::look_up() {
  for (Index row = 0; row < layer_.size; ++row) {
    if (layer_.labels[row] != layer_.all_labels[layer_.sample[row]]) return unbounded;
  }
  const View<T> all = layer_.all_features.view();
  return exact_error(layer_.features.view(),
                     [&](Index row, Index column) { return all.at(layer_.sample[row], column); });
}

template <class T>
double LayerCheck<T>::project() {
  const View<T> x = layer_.features.view();
  return std::max(
      product_error<T>(layer_.output[self].view(), {{x, layer_.weights[self].view()}}, layer_.k),
      product_error<T>(layer_.projected.view(), {{x, layer_.weights[neighbours].view()}},
                       layer_.k));
}

template <class T>
double LayerCheck<T>::add_bias() {
  const T* bias = layer_.bias.view().first;
  return compare_halves(
      layer_.output, [&](T before, Index /*row*/, Index output) { return before + bias[output]; });
}

template <class T>
double LayerCheck<T>::rectify() {
  return compare_halves(layer_.output,
                        [](T before, Index, Index) { return before < 0 ? 0 : before; });
}

template <class T>
double LayerCheck<T>::mask() {
  return compare_halves(layer_.gradient, [&](T h, Index row, Index output) {
    return h <= 0 ? 0 : h - static_cast<T>(layer_.labels[row] == output);
  });
}

template <class T>
double LayerCheck<T>::project_back() {
  const View<T> x = layer_.features.view().transposed();
  const View<T> g = layer_.gradient[self].view();
  const View<T> t = layer_.pulled.view();
  // A sum over the vertices goes by blocks, then by threads, and so rounds far less often.
  constexpr Index block = Layer<T>::block_rows;
  const Index roundings = block + layer_.size / block + 2 * static_cast<Index>(threads_);
  return std::max(
      {product_error<T>(layer_.weights_gradient[self].view(), {{x, g}}, roundings),
       product_error<T>(layer_.weights_gradient[neighbours].view(), {{x, t}}, roundings),
       product_error<T>(layer_.features_gradient.view(),
                        {{g, layer_.weights[self].view().transposed()},
                         {t, layer_.weights[neighbours].view().transposed()}},
                        2 * layer_.k)});
}

template <class T>
double LayerCheck<T>::reduce() {
  Sums ones(layer_.size);
  std::ranges::fill(ones.values, 1);
  std::ranges::fill(ones.magnitudes, 1);
  double worst = 0;
  for (const Half half : halves) {
    Sums expected(layer_.k);
    add_product(layer_.gradient[half].view().transposed(), ones, expected);
    const T* first = &layer_.bias_gradient.view().at(half, 0);
    const std::vector<double> found(first, first + layer_.k);
    worst = std::max(worst, worst_error<T>(found, expected, 1, layer_.size));
  }
  return worst;
}

template class LayerCheck<float>;
template class LayerCheck<double>;

}  // namespace spbench::gcn
