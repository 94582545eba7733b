#pragma once

#include "algorithms/gcn/layer.hpp"

namespace spbench::gcn {

/// Holds each step of a layer to what its own inputs should give, with none of the steps' code.
/// Each function returns the worst error as a share of its bound, so that over 1 is wrong.
template <class T>
class LayerCheck {
 public:
  LayerCheck(Layer<T>& layer, int threads) : layer_(layer), threads_(threads) {}

  /// Before a step that works in place. It borrows the gradient, which is not written yet.
  void remember_output();

  double look_up();
  /// These two throw Unsupported if T is too narrow for the sums.
  double project();
  double project_back();
  double add_bias();
  double rectify();
  double mask();
  double reduce();

 private:
  template <class Expected>
  double compare_halves(typename Layer<T>::Halves& found, Expected expected);

  Layer<T>& layer_;
  int threads_;
};

}  // namespace spbench::gcn
