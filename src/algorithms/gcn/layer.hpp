// One GraphSAGE layer, in the steps of GraphSAINT's C++ trainer.
//
//   forward    H = relu([X Wself | A (X Wneigh)] + bias)
//   loss       half the squared distance from H to each vertex's one-hot label
//   backward   G = (H - labels) where H > 0,   T = A' Gneigh
//              dWself = X' Gself,   dWneigh = X' T,   dX = Gself Wself' + T Wneigh'
//              dbias = the sums of G's columns
#pragma once
#include <array>

#include "algorithms/blas.hpp"
#include "algorithms/gcn/dense.hpp"
#include "algorithms/gcn/subgraph.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/spmm/plain_product.hpp"

namespace spbench::gcn {

/// The halves of the output, each k wide.
enum Half : std::size_t { self, neighbours };
inline constexpr std::array halves{self, neighbours};

enum class Stage {
  look_up,
  project,
  aggregate,
  add_bias,
  rectify,
  mask,
  pull,
  project_back,
  reduce
};

/// It is told of each stage as that ends.
using OnStage = std::function<void(Stage)>;

template <class T>
struct Layer {
  using Halves = std::array<Dense<T>, 2>;

  /// The dense products take this many rows at a time, which then stay in cache for all of them.
  static constexpr Index block_rows = 256;

  /// Draws the weights, the bias and the labels from the seed. The graph must outlive the object.
  Layer(const Subgraph& graph, const Problem& problem, std::uint64_t seed);

  /// What the constructor will allocate.
  static double bytes_needed(const Subgraph& graph, const Problem& problem);

  // All of these need a Team of the problem's size alive.
  /// `rows` has a row for each vertex of the whole graph.
  void set_features(View<T> rows);
  /// Fills all that the steps write with NaNs.
  void poison();

  /// `adjacency` multiplies by A, and `transpose` by A'.
  void run(
      PlainProduct& adjacency, PlainProduct& transpose,
      const OnStage& on_stage = [](Stage /*stage*/) {});

  const Index size;
  const Index k;
  const std::span<const Index> sample;

  Dense<T> all_features;
  Buffer<std::uint32_t> all_labels;  ///< Each is one of the 2k outputs.
  Halves weights;
  Dense<T> bias;  ///< A row for each half.

  Dense<T> features;
  Buffer<std::uint32_t> labels;
  Dense<T> projected;
  Halves output;
  Halves gradient;
  Dense<T> pulled;
  Halves weights_gradient;
  Dense<T> bias_gradient;
  Dense<T> features_gradient;

 private:
  void look_up();
  void project();
  void add_bias();
  void rectify();
  void mask();
  void project_back();
  void reduce();

  /// Calls `body(rows, part)` on each thread.
  template <class Body>
  void on_own_rows(Index count, Body body) const;

  const Blas& blas_;
  int threads_;
  std::vector<Halves> weight_parts_;        ///< For each thread.
  std::vector<Buffer<double>> bias_parts_;  ///< For each thread.
};

}  // namespace spbench::gcn
