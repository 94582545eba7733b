#include "kernels/primitives/poisson/expected_quotients.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/reference/expected.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/reference/slices.hpp"

namespace spbench {

template <class T>
class ExpectedQuotients {
 public:
  explicit ExpectedQuotients(const ReferenceInput& input)
      : tensor_(*input.sparse.tensor),
        output_(input.mode),
        k_(input.problem.k),
        has_whole_factors_(input.strictness != Strictness::rounding),
        slices_(tensor_, input.mode) {
    for (const Bytes* factor : input.operands) factors_.push_back(factor->as<T>());
  }

  void write(Range rows, ExpectedElements& target) const {
    for (Index row = rows.begin; row < rows.end; ++row)
      write_row(row, target, (row - rows.begin) * k_);
  }

 private:
  void write_row(Index row, ExpectedElements& target, Index first) const {
    std::vector<double> columns(4 * k_);
    double* product = columns.data();
    double* sums = product + k_;
    double* magnitudes = sums + k_;
    double* counts = magnitudes + k_;
    Terms terms(has_whole_factors_ ? Strictness::exact_integers : Strictness::rounding);
    double all_quotients = 0;
    const Range slice = slices_.positions(row);
    for (Index i = slice.begin; i < slice.end; ++i) {
      const auto value = static_cast<T>(tensor_.values[slices_.entries[i]]);
      const double model = multiply_rows(slices_.entries[i], product);
      const double quotient = value / std::max<double>(model, static_cast<T>(1e-10));
      terms.add(value);
      if (model != 1) terms.note_fraction();
      all_quotients += std::abs(quotient);
#pragma omp simd
      for (Index c = 0; c < k_; ++c) {
        sums[c] += quotient * product[c];
        magnitudes[c] += std::abs(quotient * product[c]);
        counts[c] += product[c] != 0 ? 1 : 0;
      }
    }
    // The model's value rounds in each of its multiplications and additions.
    if (slice.size() > 0) terms.add_roundings(2 * tensor_.order + k_);
    for (Index c = 0; c < k_; ++c) {
      ExactSum<T>(sums[c], magnitudes[c], counts[c]).write(terms, target, first + c);
      // A product of rows may underflow, and the quotient then magnifies what it has lost.
      double& bound = target.bounds[first + c];
      if (bound > 0) bound += (all_quotients + terms.count()) * std::numeric_limits<T>::min();
    }
  }

  /// Those of the input modes. Returns the model's value.
  double multiply_rows(Index entry, double* product) const {
    std::fill_n(product, k_, 1);
    for (std::size_t mode = 0; mode < tensor_.order; ++mode) {
      if (mode == output_) continue;
      const T* row = factors_[mode] + tensor_.id(entry, mode) * k_;
#pragma omp simd
      for (Index c = 0; c < k_; ++c) product[c] *= row[c];
    }
    const T* own = factors_[output_] + tensor_.id(entry, output_) * k_;
    double model = 0;
#pragma omp simd reduction(+ : model)
    for (Index c = 0; c < k_; ++c) model += product[c] * own[c];
    return model;
  }

  const CooTensor& tensor_;
  std::size_t output_;
  Index k_;
  bool has_whole_factors_;
  SliceLists slices_;
  std::vector<const T*> factors_;
};

Reference expected_quotients(const ReferenceInput& input) {
  return reference_by_slices<ExpectedQuotients>(input);
}

}  // namespace spbench
