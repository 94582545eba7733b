#include "algorithms/gcn/layer.hpp"

#include <cmath>
#include <limits>

#include "base/hash.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/on_threads.hpp"

namespace spbench::gcn {
namespace {

template <class T>
std::array<Dense<T>, 2> two_of(Index rows, Index columns, bool by_columns = false) {
  return {Dense<T>(rows, columns, by_columns), Dense<T>(rows, columns, by_columns)};
}

template <class T>
void fill_at_random(View<T> view, Index stream, double bound) {
  view.for_each({0, view.rows}, [&](Index position, Index /*row*/, Index /*column*/) {
    view.first[position] = static_cast<T>(bound * to_signed_unit(scramble(stream + position)));
  });
}

template <class T>
void fill_rows(View<T> view, Range rows, T value) {
  view.for_each(rows, [=](Index position, Index, Index) { view.first[position] = value; });
}

}  // namespace

template <class T>
Layer<T>::Layer(const Subgraph& graph, const Problem& problem, std::uint64_t seed)
    : size(graph.sample.size()),
      k(problem.k),
      sample(graph.sample),
      all_features(graph.all_vertices.count, k, problem.result_by_columns()),
      weights(two_of<T>(k, k)),
      bias(2, k),
      features(size, k, all_features.by_columns),
      labels(size),
      projected(size, k, features.by_columns),
      output(two_of<T>(size, k, features.by_columns)),
      gradient(two_of<T>(size, k, features.by_columns)),
      pulled(size, k, features.by_columns),
      weights_gradient(two_of<T>(k, k)),
      bias_gradient(2, k),
      features_gradient(size, k, features.by_columns),
      blas_(Blas::instance()),
      threads_(problem.threads),
      bias_parts_(problem.parts(), Buffer<double>(2 * k, 0)) {
  for (int part = 0; part < threads_; ++part) weight_parts_.push_back(two_of<T>(k, k));
  Index stream = scramble(seed);
  const auto next_stream = [&] { return stream = scramble(stream); };
  const double glorot_bound = std::sqrt(3 / static_cast<double>(k));
  for (Dense<T>& half : weights) fill_at_random(half.view(), next_stream(), glorot_bound);
  fill_at_random(bias.view(), next_stream(), 0.1);
  Buffer<Index> logical;
  graph.all_vertices.read_logical({0, graph.all_vertices.count}, logical);
  next_stream();
  for (const Index vertex : logical)
    all_labels.push_back(static_cast<std::uint32_t>(scramble(stream ^ vertex) % (2 * k)));
}

template <class T>
double Layer<T>::bytes_needed(const Subgraph& graph, const Problem& problem) {
  const auto width = static_cast<double>(problem.k);
  const double rows = static_cast<double>(graph.all_vertices.count + 8 * graph.sample.size()) +
                      (4.0 + 2 * problem.threads) * width;
  return rows * (width * sizeof(T) + sizeof(std::uint32_t));
}

template <class T>
template <class Body>
void Layer<T>::on_own_rows(Index count, Body body) const {
  on_threads(threads_, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    at_full_speed([&] { body(share(count, part, static_cast<Index>(threads_)), part); });
  });
}

template <class T>
void Layer<T>::set_features(View<T> rows) {
  on_own_rows(rows.rows, [rows, target = all_features.view()](Range own, Index /*part*/) {
    rows.for_each(own, [&](Index position, Index row, Index column) {
      target.at(row, column) = rows.first[position];
    });
  });
}

template <class T>
void Layer<T>::poison() {
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  on_own_rows(size, [&](Range own, Index /*part*/) {
    for (Dense<T>* dense : {&features, &projected, &output[self], &gradient[self],
                            &gradient[neighbours], &features_gradient})
      fill_rows(dense->view(), own, nan);
    std::fill_n(labels.data() + own.begin, own.size(), UINT32_MAX);
  });
  for (Dense<T>* dense : {&weights_gradient[self], &weights_gradient[neighbours], &bias_gradient})
    fill_rows(dense->view(), {0, dense->rows}, nan);
}

template <class T>
void Layer<T>::run(PlainProduct& adjacency, PlainProduct& transpose, const OnStage& on_stage) {
  look_up();
  on_stage(Stage::look_up);
  project();
  on_stage(Stage::project);
  adjacency(projected.view().first, output[neighbours].view().first);
  on_stage(Stage::aggregate);
  add_bias();
  on_stage(Stage::add_bias);
  rectify();
  on_stage(Stage::rectify);

  mask();
  on_stage(Stage::mask);
  transpose(gradient[neighbours].view().first, pulled.view().first);
  on_stage(Stage::pull);
  project_back();
  on_stage(Stage::project_back);
  reduce();
  on_stage(Stage::reduce);
}

template <class T>
void Layer<T>::look_up() {
  on_own_rows(size, [&](Range own, Index /*part*/) {
    const View<T> source = all_features.view();
    const View<T> target = features.view();
    target.for_each(own, [=, vertices = sample.data()](Index position, Index row, Index column) {
      target.first[position] = source.at(vertices[row], column);
    });
    for (Index row = own.begin; row < own.end; ++row) labels[row] = all_labels[sample[row]];
  });
}

template <class T>
void Layer<T>::project() {
  const auto project_block = [&](Range rows) {
    const View<T> x = features.view().block(rows);
    blas_.multiply(x, weights[self].view(), output[self].view().block(rows));
    blas_.multiply(x, weights[neighbours].view(), projected.view().block(rows));
  };
  on_own_rows(size,
              [&](Range own, Index /*part*/) { for_each_batch(own, project_block, block_rows); });
}

template <class T>
void Layer<T>::add_bias() {
  on_own_rows(size, [&](Range own, Index /*part*/) {
    for (const Half half : halves) {
      const View<T> h = output[half].view();
      h.for_each(own, [h, b = &bias.view().at(half, 0)](Index position, Index, Index column) {
        h.first[position] += b[column];
      });
    }
  });
}

template <class T>
void Layer<T>::rectify() {
  on_own_rows(size, [&](Range own, Index /*part*/) {
    for (const Half half : halves) {
      const View<T> h = output[half].view();
      h.for_each(own, [h](Index position, Index, Index) {
        h.first[position] = std::max(h.first[position], T{0});
      });
    }
  });
}

// H is 0 wherever relu cut it off, so the gradient is H itself but for one element a vertex.
template <class T>
void Layer<T>::mask() {
  const auto mask_block = [&](Range rows) {
    for (const Half half : halves) {
      const View<T> h = output[half].view();
      h.for_each(rows, [h, g = gradient[half].view().first](Index position, Index, Index) {
        g[position] = h.first[position];
      });
    }
    for (Index row = rows.begin; row < rows.end; ++row) {
      T& at_label = gradient[labels[row] / k].view().at(row, labels[row] % k);
      at_label -= static_cast<T>(at_label > 0);
    }
  };
  on_own_rows(size,
              [&](Range own, Index /*part*/) { for_each_batch(own, mask_block, block_rows); });
}

template <class T>
void Layer<T>::project_back() {
  on_own_rows(size, [&](Range own, Index part) {
    for (Dense<T>& sum : weight_parts_[part]) fill_rows(sum.view(), {0, k}, T{0});
    const auto project_block = [&](Range rows) {
      const View<T> x = features.view().block(rows);
      for (const Half half : halves) {
        const View<T> g = (half == self ? gradient[self] : pulled).view().block(rows);
        blas_.multiply(x.transposed(), g, weight_parts_[part][half].view(), true);
        blas_.multiply(g, weights[half].view().transposed(), features_gradient.view().block(rows),
                       half != self);
      }
    };
    for_each_batch(own, project_block, block_rows);
  });
  on_own_rows(k, [&](Range own, Index /*part*/) {
    for (const Half half : halves) {
      const View<T> total = weights_gradient[half].view();
      fill_rows(total, own, T{0});
      for (Halves& sums : weight_parts_) {
        total.for_each(own, [total, sum = sums[half].view().first](Index position, Index, Index) {
          total.first[position] += sum[position];
        });
      }
    }
  });
}

template <class T>
void Layer<T>::reduce() {
  on_own_rows(size, [&](Range own, Index part) {
    for (const Half half : halves) {
      const View<T> g = gradient[half].view();
      double* sums = &bias_parts_[part][half * k];
      std::fill_n(sums, k, 0);
      if (!g.by_columns) {
        g.for_each(own, [=](Index position, Index, Index c) { sums[c] += g.first[position]; });
        continue;
      }
      for (Index c = 0; c < k; ++c) {
        const T* column = &g.at(0, c);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (Index row = own.begin; row < own.end; ++row) sum += column[row];
        sums[c] = sum;
      }
    }
  });
  for (Index i = 0; i < 2 * k; ++i) {
    double total = 0;
    for (const Buffer<double>& sums : bias_parts_) total += sums[i];
    bias_gradient.view().first[i] = static_cast<T>(total);
  }
}

template struct Layer<float>;
template struct Layer<double>;

}  // namespace spbench::gcn
