#include "ops/cp/als_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/stopwatch.hpp"
#include "ops/cp/factor_update.hpp"
#include "ops/cp/model_check.hpp"
#include "ops/mttkrp/tensor_workload.hpp"
#include "results/detail.hpp"
#include "results/ranking.hpp"
#include "results/statistics.hpp"
#include "tensor/axes.hpp"

namespace spbench::cp {
namespace {

enum Step : std::size_t { mttkrp_step, invert_step, update_step, fit_step };
constexpr std::array step_names{"mttkrp", "invert", "update", "fit"};
using StepTimes = std::array<double, step_names.size()>;

double sum_of(const Gram& gram) { return std::accumulate(gram.begin(), gram.end(), 0.0); }

/// The factors are not normalised between iterations, since `invert` makes their scale irrelevant.
/// So the model has no weights until it is written.
template <class T>
class AlsWorkload : public TensorWorkload {
 public:
  explicit AlsWorkload(const CaseContext& context)
      : TensorWorkload(context), k_(context.problem.k), update_(context.problem) {}

  void write_operands(const OperandSource& source, const Team& team) override {
    if (tensor_square_ == 0) measure_tensor();
    write_factors(source, team);
    start_factors_.clear();
    start_grams_.clear();
    for (const std::size_t mode : tensor().all_modes()) {
      start_grams_.push_back(starting_gram(mode, source, team));
      scale_columns(owned_factor(mode), start_grams_.back());
      start_factors_.push_back(owned_factor(mode));
    }
    must_restart_ = true;
  }

  // Sampling repeats the same iterations, however long it lasts.
  double time_calls(Index calls) override {
    set_exchange_ms(0);
    StepTimes times{};
    for (Index call = 0; call < calls; ++call) {
      if (must_restart_) restart();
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
      const Traffic update{{owned_product(mode)}, {owned_factor(mode).span()}};
      cost += {0, update.bytes(), time_limit(update)};
    }
    return cost;
  }

  CheckResult check(Strictness strictness) override {
    const bool is_probe = strictness == Strictness::exact_integers;
    if (is_probe) {
      const Team team = context().threads.pin();
      write_factors(probe(), team);
      for (const std::size_t mode : tensor().all_modes()) share_factor(mode);
    } else {
      const Team team = context().threads.pin();
      StepTimes ignored{};
      for (restart(); !must_restart_;) iterate(ignored);
    }
    {
      const Team team = context().threads.pin();
      poison(team);
      for (const std::size_t mode : tensor().all_modes()) multiply(mode);
    }
    CheckResult whole;
    for (const std::size_t mode : tensor().all_modes())
      whole.include(check_product(mode, strictness, is_probe ? context().work : ""));
    whole.checksum = 0;
    if (!is_probe) whole.include(check_fit());
    return whole;
  }

  void complete(Record& record) const override {
    record.fit = fit_;
    add_detail(record, fmt::format("iterations={}", iterations_done_));
    for (std::size_t step = 0; step < step_names.size(); ++step) {
      std::vector<double> samples;
      for (const StepTimes& times : std::span(batches_).last(record.samples_ms.size()))
        samples.push_back(times[step]);
      add_detail(record, fmt::format("{}_ms={}", step_names[step],
                                     rounded(ranks().max(summarize(samples).median))));
    }
  }

  CaseResult result(const Matrix& /*source*/) const override {
    const std::vector<double> weights = model_weights();
    std::vector<Index> columns(k_);
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(columns, std::greater(), [&](Index c) { return weights[c]; });
    CaseResult model;
    for (const Index c : columns) model.weights.push_back(weights[c]);
    for (const std::size_t mode : tensor().all_modes()) {
      const auto read = [k = k_, columns, norms = column_norms(mode),
                         factor = owned_factor(mode).template as<T>()](Range range,
                                                                       Numbers& numbers) {
        numbers.resize(range.size());
        for (Index i = range.begin; i < range.end; ++i) {
          const Index c = columns[i % k];
          numbers.values[i - range.begin] = norms[c] > 0 ? factor[i / k * k + c] / norms[c] : 0;
        }
      };
      model.parts.push_back(dense_entries(owned_rows(mode), k_, read));
    }
    return model;
  }

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  int copies_of_factors() const override { return 2; }

  void measure_tensor() {
    long double own = 0;
    for (const double value : tensor().values) own += std::pow(double{static_cast<T>(value)}, 2);
    tensor_square_ = ranks().sum(static_cast<double>(own));
    if (tensor_square_ == 0) throw Unsupported("the tensor's norm is 0, so it has no fit");
    if (!std::isfinite(tensor_square_)) throw Unsupported("the tensor's norm overflows");
  }

  void sum_over_ranks(Gram& gram) {
    communicate([&] { ranks().sum_each_unchecked(gram); });
  }

  /// The starting rows of empty slices count too, unless the mode is one that is compacted.
  Gram starting_gram(std::size_t mode, const OperandSource& source, const Team& team) {
    const Axis all = tensor().modes[mode].uncompacted();
    const bool has_empty_rows = ranks().sum(owned_rows(mode).count) < all.count;
    Gram gram(k_ * k_, 0);
    if (!has_empty_rows ||
        is_compacted(all, ranks().sum(tensor().nnz()), context().options.flatten.compaction)) {
      gram = update_.gram_of(owned_factor(mode).template as<T>(), owned_rows(mode).count);
    } else {
      const auto add_rows = [&](Range range) {
        Buffer<Index> ids(range.size());
        std::iota(ids.begin(), ids.end(), range.begin);
        Bytes rows(range.size() * problem().row_bytes());
        source.write({all.select(ids), k_}, mode, problem().dtype, team, rows);
        const Gram part = update_.gram_of(rows.as<T>(), range.size());
        for (Index i = 0; i < gram.size(); ++i) gram[i] += part[i];
      };
      memory::require(static_cast<double>(all.count) / ranks().size(), "the starting factors");
      for_each_batch(share(all.count, ranks().part(), ranks().parts()), add_rows, piece_size);
    }
    sum_over_ranks(gram);
    return gram;
  }

  /// Brings each column's norm near 1, so that products of rows cannot overflow. Powers of two
  /// round nothing.
  void scale_columns(Bytes& factor, Gram& gram) const {
    std::vector<double> scales;
    for (Index c = 0; c < k_; ++c) {
      const double square = gram[c * k_ + c];
      scales.push_back(std::isnormal(square) ? std::ldexp(1.0, -std::ilogb(square) / 2) : 1);
    }
    for (Index i = 0; i < gram.size(); ++i) gram[i] *= scales[i / k_] * scales[i % k_];
    T* element = factor.as<T>();
    for (Index row = 0; row < factor.size() / problem().row_bytes(); ++row) {
      for (const double scale : scales) *element++ *= static_cast<T>(scale);
    }
  }

  void restart() {
    const double timed = exchange_ms();
    for (const std::size_t mode : tensor().all_modes()) {
      std::ranges::copy(start_factors_[mode].span(), owned_factor(mode).template as<std::byte>());
      share_factor(mode);
    }
    set_exchange_ms(timed);
    grams_ = start_grams_;
    iterations_done_ = 0;
    must_restart_ = false;
  }

  void iterate(StepTimes& times) {
    const Stopwatch time;
    double elapsed = 0;
    const auto end_step = [&](Step step) {
      const double earlier = std::exchange(elapsed, time.elapsed_ms());
      times[step] += elapsed - earlier;
    };
    const std::size_t last = tensor().order - 1;
    for (std::size_t mode = 0; mode <= last; ++mode) {
      multiply(mode);
      end_step(mttkrp_step);
      const Gram others = product_of(grams_, mode);
      refuse_overflow(sum_of(others));
      const Gram inverse = invert(others, k_, epsilon);
      end_step(invert_step);
      grams_[mode] =
          update_.solve(reinterpret_cast<const T*>(owned_product(mode).data()), inverse,
                        owned_factor(mode).template as<T>(), owned_rows(mode).count, mode == last);
      sum_over_ranks(grams_[mode]);
      share_factor(mode);
      end_step(update_step);
    }
    Gram inner_product{update_.inner_product()};
    sum_over_ranks(inner_product);
    const double earlier_fit = fit_;
    fit_ = fit_of(tensor_square_, sum_of(product_of(grams_)), inner_product.front());
    const RunOptions& options = context().options;
    ++iterations_done_;
    must_restart_ = iterations_done_ == options.iterations ||
                    (iterations_done_ > 1 && std::abs(fit_ - earlier_fit) < options.tolerance);
    end_step(fit_step);
  }

  void refuse_overflow(double sum) const {
    if (std::isfinite(sum)) return;
    throw Unsupported(fmt::format("the factors overflow {}", name_of(problem().dtype)));
  }

  /// It leaves the Gram matrices and the fit that it has worked out, since they are more exact.
  CheckResult check_fit() {
    for (const std::size_t mode : tensor().all_modes()) {
      grams_[mode] = plain_gram(owned_factor(mode), problem());
      sum_over_ranks(grams_[mode]);
    }
    const InnerProduct own = plain_inner_product(tensor(), local_factors(), problem());
    const double iterated = fit_;
    fit_ = fit_of(tensor_square_, sum_of(product_of(grams_)), ranks().sum(own.sum));
    refuse_overflow(fit_);

    const std::vector<double> weights = model_weights();
    const double weight = std::accumulate(weights.begin(), weights.end(), 0.0);
    // The iteration's longest sums in T: a slice of the last mode, and a block of a Gram matrix.
    const Buffer<Index> slices = tensor().slice_sizes(tensor().order - 1);
    const Index longest = ranks().sum(slices.empty() ? 0 : std::ranges::max(slices));
    const auto terms = static_cast<double>(longest + tensor().order * update_.block_rows());
    const double bound =
        4 * terms * epsilon * (1 + (weight * weight + ranks().sum(own.magnitude)) / tensor_square_);
    const double error = std::abs(std::pow(1 - iterated, 2) - std::pow(1 - fit_, 2)) / bound;
    CheckResult verdict{error < unbounded ? error : unbounded, ranks().is_first() ? weight : 0, {}};
    if (verdict.error > 1) {
      verdict.fault =
          fmt::format("the iteration gave a fit of {}, but its factors have {}", iterated, fit_);
    }
    return verdict;
  }

  std::vector<double> column_norms(std::size_t mode) const {
    std::vector<double> norms;
    for (Index c = 0; c < k_; ++c) norms.push_back(std::sqrt(grams_[mode][c * k_ + c]));
    return norms;
  }

  std::vector<double> model_weights() const {
    std::vector<double> weights(k_, 1);
    for (const std::size_t mode : tensor().all_modes())
      std::ranges::transform(weights, column_norms(mode), weights.begin(), std::multiplies());
    return weights;
  }

  Index k_;
  FactorUpdate<T> update_;
  double tensor_square_ = 0;
  std::vector<Bytes> start_factors_;
  std::vector<Gram> start_grams_;
  std::vector<Gram> grams_;
  double fit_ = 0;
  int iterations_done_ = 0;
  bool must_restart_ = true;
  std::vector<StepTimes> batches_;  ///< Of one call, for each batch, sampled or not.
};

}  // namespace

std::unique_ptr<Workload> make_als_workload(const CaseContext& context) {
  if (context.problem.dtype == Dtype::f32) return std::make_unique<AlsWorkload<float>>(context);
  return std::make_unique<AlsWorkload<double>>(context);
}

}  // namespace spbench::cp
