#include "bench/measure/reorderings.hpp"

#include <utility>

#include "base/stopwatch.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/entry_hash.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {

Reorderings::Reordered Reorderings::get(const Matrix& source, Reorder method) {
  if (method != applied_) {
    matrix_ = {};
    applied_ = Reorder::none;
  }
  if (method == Reorder::none) return {source, std::nullopt};
  if (const auto obstacle = order::obstacle_to(method, source)) throw Unsupported(*obstacle);

  if (!found_.contains(method)) {
    const Stopwatch time;
    order::Reordering reordering(source, method);
    matrix_ = reordering.apply();
    const double ms = time.elapsed_ms();
    // The kernels are checked against this matrix, so it must be checked against the source.
    if (found_.empty()) source_fingerprint_ = fingerprint(source);
    if (fingerprint(matrix_) != source_fingerprint_)
      throw KernelError("the reordered matrix does not have the tensor's entries");
    found_.emplace(method, Found{std::move(reordering), ms});
  } else if (method != applied_) {
    matrix_ = found_.at(method).reordering.apply();
  }
  applied_ = method;
  return {matrix_, found_.at(method).ms};
}

}  // namespace spbench
