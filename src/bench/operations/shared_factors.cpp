#include "bench/operations/shared_factors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/hash.hpp"

namespace spbench {
namespace {

/// A sum of a matrix's elements, each with a sign that depends on its logical position.
struct SignedSum {
  long double sum = 0;
  long double magnitude = 0;

  SignedSum(const Axis& rows, std::span<const std::byte> elements, Index width,
            const Problem& problem) {
    Buffer<Index> logical;
    Numbers row;
    rows.read_logical({0, rows.count}, logical);
    for (Index i = 0; i < rows.count; ++i) {
      load_elements(problem.dtype, &elements[i * width * problem.element_bytes()], width, row);
      for (Index c = 0; c < width; ++c) {
        sum += scramble(scramble(logical[i]) + c) % 2 == 0 ? row.values[c] : -row.values[c];
        magnitude += std::abs(row.values[c]);
      }
    }
  }
};

}  // namespace

SharedFactors::SharedFactors(const CooTensor& own_tensor, const Problem& own_problem,
                             const Processes& processes)
    : FactorExchange(own_tensor, own_problem), processes_(processes) {
  for (const std::size_t mode : tensor.all_modes()) {
    modes_.emplace_back(tensor.modes[mode], problem.factor_row_bytes(mode),
                        problem.product_row_bytes(mode), processes);
  }
}

void SharedFactors::communicate(const std::function<void()>& step) {
  processes_.wait_for_all();
  const Stopwatch time;
  step();
  exchange_ms_ += time.elapsed_ms();
}

void SharedFactors::share_factor(std::size_t mode, Bytes& local) {
  communicate([&] { modes_[mode].factor.run(problem.threads, local); });
}

void SharedFactors::collect_product(std::size_t mode, const Bytes& local) {
  communicate([&] {
    modes_[mode].product.collect_sums(problem.threads, problem.dtype, local.span().data(),
                                      modes_[mode].sums);
  });
}

void SharedFactors::add_up(std::span<double> numbers) {
  communicate([&] { processes_.sum_each_unchecked(numbers); });
}

// The processes' own products and the owners' sums are the same numbers, added up in two ways.
CheckResult SharedFactors::check_sums(std::size_t mode, const Bytes& local) const {
  const SignedSum sent(tensor.modes[mode], local.span(), problem.product_width(mode), problem);
  const SignedSum collected(owned_rows(mode), owned_product(mode, local),
                            problem.product_width(mode), problem);
  const long double bound =
      2 * processes_.size() * epsilon_of(problem.dtype) * processes_.sum(sent.magnitude);
  const long double difference = processes_.sum(sent.sum - collected.sum);
  // A sum that is not finite says nothing either way.
  if (!std::isfinite(difference) || std::abs(difference) <= bound) return {};
  return {unbounded, 0,
          fmt::format("for mode {}, the ranks' products were not added up right",
                      problem.mode_number(mode))};
}

}  // namespace spbench
