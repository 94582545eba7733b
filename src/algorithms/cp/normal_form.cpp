#include "algorithms/cp/normal_form.hpp"

#include "data/dense/result_entries.hpp"

namespace spbench::als {

NormalForm normal_form(const CpAls& als) {
  const Index k = als.factors.problem.k;
  const std::vector<double> unsorted = als.model_weights();
  std::vector<Index> columns(k);
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_sort(columns, std::greater(), [&](Index c) { return unsorted[c]; });

  NormalForm model;
  for (const Index c : columns) model.weights.push_back(unsorted[c]);
  for (const std::size_t mode : als.factors.tensor.all_modes()) {
    std::vector<double> norms;
    for (Index c = 0; c < k; ++c) norms.push_back(als.column_norm(mode, c));
    const auto read = [k, columns, norms, factor = als.factors.owned(mode).span(),
                       dtype = als.factors.problem.dtype](Range range, Numbers& numbers) {
      const Range rows{range.begin / k, divide_up(range.end, k)};
      Numbers stored;
      load_elements(dtype, factor.data() + rows.begin * k * element_bytes(dtype), rows.size() * k,
                    stored);
      numbers.resize(range.size());
      for (Index i = range.begin; i < range.end; ++i) {
        const Index c = columns[i % k];
        numbers.values[i - range.begin] =
            norms[c] > 0 ? stored.values[(i / k - rows.begin) * k + c] / norms[c] : 0;
      }
    };
    model.factors.push_back(dense_entries(als.factors.exchange.owned_rows(mode), k, read));
  }
  return model;
}

}  // namespace spbench::als
