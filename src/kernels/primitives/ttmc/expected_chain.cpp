// A Kronecker product for each entry would take a hundred times as long as a kernel. So a slice's
// entries are sorted, and those that agree in a mode are multiplied by its row together.
#include "kernels/primitives/ttmc/expected_chain.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/reference/expected.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/reference/slices.hpp"

namespace spbench {

template <class T>
class ExpectedChain {
 public:
  explicit ExpectedChain(const ReferenceInput& input)
      : tensor_(*input.sparse.tensor), strictness_(input.strictness), slices_(tensor_, input.mode) {
    const std::vector<Index>& ranks = input.problem.core;
    Index width = input.problem.product_width(input.mode);
    for (const std::size_t mode : tensor_.modes_shortest_first()) {
      if (mode == input.mode) continue;
      inputs_.push_back({mode, input.operands[mode]->as<T>(), ranks[mode], width /= ranks[mode]});
      Index step = 1;
      for (std::size_t later = mode + 1; later < ranks.size(); ++later)
        step *= later == input.mode ? 1 : ranks[later];
      for (const Index earlier : std::exchange(columns_, {})) {
        for (Index c = 0; c < ranks[mode]; ++c) columns_.push_back(earlier + c * step);
      }
    }
  }

  void write(Range rows, ExpectedElements& target) const {
    const Index width = columns_.size();
    Buffer<double> sums(width);
    Buffer<double> magnitudes(width);
    Buffer<double> counts(width);
    Work work{{}, {}, {}};
    for (const Input& input : inputs_) work.partial.emplace_back(input.later_width);
    for (Index row = rows.begin; row < rows.end; ++row) {
      Terms terms(strictness_);
      for (Buffer<double>* all : {&sums, &magnitudes, &counts}) std::ranges::fill(*all, 0);
      const auto add_piece = [&](Range piece) {
        gather(piece, work);
        for (const T value : work.values) terms.add(value);
        add_entries(
            work, [](double number) { return number; }, sums);
        add_entries(
            work, [](double number) { return std::abs(number); }, magnitudes);
        if (terms.is_sparse())
          add_entries(
              work, [](double number) { return number != 0 ? 1.0 : 0.0; }, counts);
      };
      for_each_batch(slices_.positions(row), add_piece, Index{1} << 17);
      if (!terms.is_sparse()) std::ranges::fill(counts, terms.count());
      if (terms.count() > 0) terms.add_roundings(inputs_.size());
      for (Index i = 0; i < width; ++i) {
        const Index position = (row - rows.begin) * width + columns_[i];
        ExactSum<T>(sums[i], magnitudes[i], counts[i]).write(terms, target, position);
        // A partial product may underflow, and a later factor may then magnify what it has lost.
        double& bound = target.bounds[position];
        if (bound > 0) bound += terms.count() * std::numeric_limits<T>::min();
      }
    }
  }

 private:
  struct Input {
    std::size_t mode;
    const T* factor;
    Index rank;
    Index later_width;  ///< The product of the later inputs' ranks.
  };

  struct Work {
    Buffer<CooEntries::Id> ids;  ///< Of some of a slice's entries, in each input.
    Buffer<T> values;
    std::vector<Buffer<double>> partial;  ///< For each input, the sum over the later ones.
  };

  /// The order matters only to the speed, so a key may overflow.
  void gather(Range slice, Work& work) const {
    Buffer<std::pair<Index, Index>> keyed;
    keyed.reserve(slice.size());
    for (Index i = slice.begin; i < slice.end; ++i) {
      Index key = 0;
      for (const Input& input : std::span(inputs_).first(inputs_.size() - 1))
        key = key * tensor_.size(input.mode) + tensor_.id(slices_.entries[i], input.mode);
      keyed.emplace_back(key, slices_.entries[i]);
    }
    if (!std::ranges::is_sorted(keyed)) std::ranges::sort(keyed);
    work.ids.resize(slice.size() * inputs_.size());
    work.values.resize(slice.size());
    for (Index i = 0; i < keyed.size(); ++i) {
      work.values[i] = static_cast<T>(tensor_.values[keyed[i].second]);
      for (Index input = 0; input < inputs_.size(); ++input)
        work.ids[i * inputs_.size() + input] = tensor_.ids_of(keyed[i].second)[inputs_[input].mode];
    }
  }

  /// Every value and every element of a factor first goes through `take`.
  template <class Take>
  void add_entries(Work& work, Take take, Buffer<double>& sums) const {
    const Index last = inputs_.size() - 1;
    const auto sum_before = [&](Index input) {
      return (input == 0 ? sums : work.partial[input - 1]).data();
    };
    for (Buffer<double>& partial : work.partial) std::ranges::fill(partial, 0);
    for (Index entry = 0; entry < work.values.size(); ++entry) {
      const CooEntries::Id* ids = &work.ids[entry * inputs_.size()];
      const auto row_of = [&](Index input) {
        return inputs_[input].factor + ids[input] * inputs_[input].rank;
      };
      const double value = take(work.values[entry]);
      const T* last_row = row_of(last);
      double* innermost = sum_before(last);
#pragma omp simd
      for (Index c = 0; c < inputs_[last].rank; ++c) innermost[c] += value * take(last_row[c]);

      // The sums that the next entry does not belong to are complete.
      Index shared = 0;
      while (entry + 1 < work.values.size() && shared < last &&
             ids[shared] == ids[inputs_.size() + shared])
        ++shared;
      for (Index input = last; input-- > shared;) {
        const Index width = inputs_[input].later_width;
        double* partial = work.partial[input].data();
        for (Index c = 0; c < inputs_[input].rank; ++c) {
          const double scale = take(row_of(input)[c]);
          double* target = sum_before(input) + c * width;
#pragma omp simd
          for (Index i = 0; i < width; ++i) target[i] += scale * partial[i];
        }
        std::fill_n(partial, width, 0);
      }
    }
  }

  const CooTensor& tensor_;
  Strictness strictness_;
  SliceLists slices_;
  std::vector<Input> inputs_;  ///< The shortest mode first.
  Buffer<Index> columns_{0};   ///< Where each sum belongs in a row of the result.
};

Reference expected_chain(const ReferenceInput& input) {
  return reference_by_slices<ExpectedChain>(input);
}

}  // namespace spbench
