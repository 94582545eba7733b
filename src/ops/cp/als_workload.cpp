#include "ops/cp/als_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/cp/als.hpp"
#include "ops/cp/model_check.hpp"
#include "results/detail.hpp"
#include "results/ranking.hpp"
#include "results/statistics.hpp"

namespace spbench::als {
namespace {

class AlsWorkload : public Als {
 public:
  using Als::Als;

  // Sampling repeats the same iterations, however long it lasts.
  double time_calls(Index calls) override {
    set_exchange_ms(0);
    StepTimes times{};
    for (Index call = 0; call < calls; ++call) {
      if (is_finished()) restart();
      iterate(times);
    }
    const double whole = std::accumulate(times.begin(), times.end(), 0.0);
    for (double& ms : times) ms /= static_cast<double>(calls);
    batches_.push_back(times);
    return whole;
  }

  Cost measure_cost(const TimeLimit& time_limit) override {
    Cost cost = TensorWorkload::measure_cost(time_limit);
    for (const std::size_t mode : tensor().all_modes()) {
      // The update goes the other way, but the next iteration needs the factors as they are.
      const Traffic update{{owned_factor(mode).span()}, {owned_product(mode)}};
      cost += {0, update.bytes(), time_limit(update)};
    }
    return cost;
  }

  CheckResult check(Trial trial) override {
    if (trial.strictness == Strictness::rounding) {
      {
        const Team team = context().threads.pin();
        StepTimes ignored{};
        for (restart(); !is_finished();) iterate(ignored);
      }
      CheckResult whole;
      if (!trial.skips_steps) whole = check_every_mode(trial.strictness, "");
      whole.include(check_fit());
      return whole;
    }
    CheckResult whole = try_probe(probe(), trial);
    const SparseProbes probes = probes_for_long_slices();
    for (std::size_t i = 0; i < probes.size(); ++i)
      whole.include(try_probe(*probes[i], {Strictness::sparse, i}));
    return whole;
  }

  void complete(Record& record) const override {
    record.fit = checked_fit_;
    add_detail(record, fmt::format("iterations={}", iterations_done()));
    if (const auto zeros = std::ranges::count(model_weights(), 0); zeros > 0)
      add_detail(record, fmt::format("zero_columns={}", zeros));
    for (std::size_t step = 0; step < step_names.size(); ++step) {
      std::vector<double> samples;
      for (const StepTimes& times : std::span(batches_).last(record.samples_ms.size()))
        samples.push_back(times[step]);
      add_detail(record, fmt::format("{}_ms={}", step_names[step],
                                     rounded(ranks().max(summarize(samples).median))));
    }
  }

  CaseResult result(const Matrix& /*source*/) const override {
    const std::vector<double> unsorted = model_weights();
    std::vector<Index> columns(problem().k);
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(columns, std::greater(), [&](Index c) { return unsorted[c]; });
    CaseResult model;
    model.fit = checked_fit_;
    model.iterations = iterations_done();
    for (const Index c : columns) model.weights.push_back(unsorted[c]);
    for (const std::size_t mode : tensor().all_modes()) {
      const auto read = [k = problem().k, columns, norms = column_norms_[mode],
                         factor = owned_factor(mode).span(),
                         dtype = problem().dtype](Range range, Numbers& numbers) {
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
      model.parts.push_back(dense_entries(owned_rows(mode), problem().k, read));
    }
    return model;
  }

 private:
  CheckResult try_probe(const OperandSource& factors, Trial trial) {
    {
      const Team team = context().threads.pin();
      write_factors(factors, team);
      for (const std::size_t mode : tensor().all_modes()) share_factor(mode);
    }
    return check_every_mode(trial.strictness, trial.key(context().work));
  }

  CheckResult check_every_mode(Strictness strictness, const std::string& key) {
    {
      const Team team = context().threads.pin();
      poison(team);
      for (const std::size_t mode : tensor().all_modes()) multiply(mode);
    }
    CheckResult whole;
    for (const std::size_t mode : tensor().all_modes())
      whole.include(check_product(mode, strictness, key));
    whole.checksum = 0;
    return whole;
  }

  /// It keeps the fit and the norms that it has worked out, since they are more exact.
  CheckResult check_fit() {
    std::vector<Gram> grams;
    for (const std::size_t mode : tensor().all_modes()) {
      sum_over_ranks(grams.emplace_back(plain_gram(owned_factor(mode), problem())));
      std::vector<double>& norms = column_norms_.emplace_back();
      for (Index c = 0; c < problem().k; ++c)
        norms.push_back(std::sqrt(grams[mode][c * problem().k + c]));
    }
    const InnerProduct own = plain_inner_product(tensor(), local_factors(), weights(), problem());
    checked_fit_ = fit_of(tensor_square(), model_square(grams, weights()), ranks().sum(own.sum));

    const std::vector<double> of_columns = model_weights();
    const double weight = std::accumulate(of_columns.begin(), of_columns.end(), 0.0);
    // The iteration's longest sums: a slice of the last mode, and a block of a Gram matrix.
    const Buffer<Index> slices = tensor().slice_sizes(tensor().order - 1);
    const Index longest = ranks().sum(slices.empty() ? 0 : std::ranges::max(slices));
    const auto terms = static_cast<double>(longest + tensor().order * rows_in_block(problem()));
    const double bound = 4 * terms * epsilon() *
                         (1 + (weight * weight + ranks().sum(own.magnitude)) / tensor_square());
    const double error = std::abs(std::pow(1 - fit(), 2) - std::pow(1 - checked_fit_, 2)) / bound;
    CheckResult verdict{error < unbounded ? error : unbounded, ranks().is_first() ? weight : 0, {}};
    if (verdict.error > 1) {
      verdict.fault = fmt::format("the iteration gave a fit of {}, but its factors have {}", fit(),
                                  checked_fit_);
    }
    return verdict;
  }

  /// Of the model whose columns have norm 1.
  std::vector<double> model_weights() const {
    std::vector<double> products = weights();
    for (const std::vector<double>& norms : column_norms_)
      std::ranges::transform(products, norms, products.begin(), std::multiplies());
    return products;
  }

  double checked_fit_ = 0;
  std::vector<std::vector<double>> column_norms_;  ///< By mode.
  std::vector<StepTimes> batches_;                 ///< Of one call, for each batch, sampled or not.
};

}  // namespace

std::unique_ptr<Workload> make_als_workload(const CaseContext& context) {
  return std::make_unique<AlsWorkload>(context);
}

}  // namespace spbench::als
