#include "algorithms/tucker/hooi.hpp"

#include <numeric>
#include <optional>
#include <vector>

#include "algorithms/blas.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/start.hpp"
#include "algorithms/tucker/blocked_matrix.hpp"
#include "algorithms/tucker/singular_vectors.hpp"
#include "base/index.hpp"
#include "base/system/on_threads.hpp"
#include "data/dense/view.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::hooi {

Hooi::Hooi(Factors& own_factors, MethodOptions own_options)
    : Decomposition(own_factors, own_options) {
  Blas::instance().require_threads(factors.problem.threads);
}

double Hooi::sweep(const StepObserver& end_step) {
  std::optional<Dense> vectors;
  for (std::size_t mode = 0; mode < factors.tensor.order; ++mode) {
    factors.multiply(mode);
    end_step(Step::ttmc);
    vectors = leading_singular_vectors(factors, mode);
    if (!vectors) report_overflow(mode);
    store(*vectors, mode);
    factors.share(mode);
    end_step(Step::svd);
  }
  // The factors are orthonormal, so the core's squared norm is both the model's and its inner
  // product with the tensor.
  const double core_square = project(vectors.value());
  end_step(Step::fit);
  return als::fit_of(tensor_square, core_square, core_square);
}

void Hooi::store(const Dense& vectors, std::size_t mode) {
  const Problem& problem = factors.problem;
  const Index rank = problem.factor_width(mode);
  const View<double> source = vectors.view();
  on_threads(problem.threads, [&](int thread) {
    const Range rows = share(source.rows, static_cast<Index>(thread), problem.parts());
    with_real(problem.dtype, [&]<class T>(T) {
      T* factor = factors.owned(mode).as<T>();
      for (Index i = rows.begin; i < rows.end; ++i) {
        for (Index c = 0; c < rank; ++c)
          factor[i * rank + c] = c < source.columns ? static_cast<T>(source.at(i, c)) : 0;
      }
    });
  });
}

/// The core is the last mode's product times that mode's factor. Returns its squared norm.
double Hooi::project(const Dense& last_factor) {
  const std::size_t last = factors.tensor.order - 1;
  const Index rank = factors.problem.factor_width(last);
  const BlockedMatrix product(factors.owned_product(last), factors.problem.product_width(last),
                              factors);
  core_.assign(product.columns() * rank, 0);
  Dense::copy_elements(product.transposed_times(last_factor).view(),
                       {core_.data(), product.columns(), rank, false, rank});
  return std::inner_product(core_.begin(), core_.end(), core_.begin(), 0.0);
}

void Hooi::take_start(const OperandSource& source, const Team& team) {
  for (const std::size_t mode : factors.tensor.all_modes())
    write_start(source, factors, mode, team);
}

CaseResult Hooi::model() const {
  CaseResult whole{.core = core_};
  for (const std::size_t mode : factors.tensor.all_modes()) {
    std::vector<Index> columns(factors.problem.factor_width(mode));
    std::iota(columns.begin(), columns.end(), 0);
    whole.parts.push_back(factors.entries(mode, columns, std::vector<double>(columns.size(), 1)));
  }
  return whole;
}

}  // namespace spbench::hooi
