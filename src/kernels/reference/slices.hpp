#pragma once

#include <memory>
#include <numeric>

#include "base/index.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/memory.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/primitive.hpp"
#include "kernels/reference/expected.hpp"
#include "kernels/reference/reference.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// A tensor's entries, listed by their index in one mode.
class SliceLists {
 public:
  SliceLists(const CooTensor& tensor, std::size_t mode)
      : entries(tensor.nnz()), ends_(tensor.slice_sizes(mode)) {
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), Index{0});
    for (Index entry = 0; entry < tensor.nnz(); ++entry)
      entries[ends_[tensor.id(entry, mode)]++] = entry;
  }

  /// In `entries`.
  Range positions(Index index) const { return {index == 0 ? 0 : ends_[index - 1], ends_[index]}; }

  Buffer<Index> entries;

 private:
  Buffer<Index> ends_;
};

/// The right answer of a primitive that takes a tensor. `Expected<T>(input).write(rows, target)`
/// works out some rows.
template <template <class T> class Expected>
Reference reference_by_slices(const ReferenceInput& input) {
  const auto compute = [&]<class T>(T) -> Reference::Compute {
    return [own = std::make_shared<Expected<T>>(input)](Range rows, ExpectedElements& target) {
      at_full_speed([&] { own->write(rows, target); });
    };
  };
  const Dtype dtype = input.problem.dtype;
  return {dtype, input.sparse.tensor->size(input.mode), input.problem.product_width(input.mode),
          dtype == Dtype::f32 ? compute(float{}) : compute(double{})};
}

}  // namespace spbench
