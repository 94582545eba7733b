#include "bench/check/check.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <span>

#include "base/modern_cpu.hpp"

namespace spbench {
namespace {

template <class T>
std::string spell_element(T element) {
  if constexpr (ComplexElement<T>) {
    return fmt::format("{}{:+}i", element.real(), element.imag());
  } else {
    return fmt::format("{}", element);
  }
}

/// What the comparison of one block has found.
struct Findings {
  double error = 0;
  Index worst = 0;  ///< The position of the number that has that error.
  double checksum = 0;
};

/// As a fraction of the bound.
double error_of(double got, double sum, double bound) {
  if (got == sum || (std::isnan(got) && std::isnan(sum))) return 0;
  if (bound < 0 && (!std::isfinite(got) || !std::isfinite(sum))) return 0;
  const double fraction = bound == 0 ? unbounded : std::abs((got - sum) / bound);
  return fraction < unbounded ? fraction : unbounded;
}

// Few numbers are worse than all before them. So a loop without branches, which the compiler
// vectorises, first asks whether a stretch has any, and only then is each one's error worked out.
template <std::floating_point Real>
Findings compare(const ExpectedElements& expected, const Real* got) {
  constexpr Index lanes = 8;
  constexpr Index stretch = 8 * lanes;
  const double* sums = expected.sums.data();
  const double* bounds = expected.bounds.data();
  const Index count = expected.sums.size();
  Findings findings;
  const auto look_closely = [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) {
      const double error = error_of(got[i], sums[i], bounds[i]);
      if (error > findings.error) findings = {error, i};
    }
  };
  std::array<double, lanes> totals{};
  Index first = 0;
  for (; first + stretch <= count; first += stretch) {
    Index no_worse = 0;
    for (Index i = first; i < first + stretch; ++i)
      no_worse += std::abs(got[i] - sums[i]) <= findings.error * bounds[i] ? 1U : 0U;
    if (no_worse != stretch) look_closely({first, first + stretch});
    for (Index i = first; i < first + stretch; i += lanes) {
      for (Index lane = 0; lane < lanes; ++lane) totals[lane] += got[i + lane];
    }
  }
  look_closely({first, count});
  findings.checksum =
      std::accumulate(got + first, got + count, std::accumulate(totals.begin(), totals.end(), 0.0));
  return findings;
}

template <ComplexElement T>
Findings compare(const ExpectedElements& expected, const T* got) {
  // The standard lays out a complex number as an array of its two parts.
  Findings findings = compare(expected, reinterpret_cast<const typename T::value_type*>(got));
  findings.worst /= 2;
  return findings;
}

template <std::integral T>
Findings compare(const ExpectedElements& expected, const T* got) {
  Findings findings;
  for (Index i = expected.integers.size(); i-- > 0;) {
    findings.checksum += static_cast<double>(got[i]);
    if (got[i] != static_cast<T>(expected.integers[i]))
      findings = {unbounded, i, findings.checksum};
  }
  return findings;
}

template <class T>
std::string spell_expected(const ExpectedElements& expected, Index i) {
  if constexpr (ComplexElement<T>) {
    return spell_element(std::complex(expected.sums[2 * i], expected.sums[2 * i + 1]));
  } else if constexpr (std::integral<T>) {
    return spell_element(static_cast<T>(expected.integers[i]));
  } else {
    return spell_element(expected.sums[i]);
  }
}

template <class T>
CheckResult check_block(const Reference& reference, Index block, const ResultView& result,
                        const NameElement& name, PassedBlocks& passed, ExpectedElements& spare) {
  const Range rows = reference.rows_of(block);
  const Index width = result.form.k;
  Buffer<T> gathered;
  const T* got = result.rows_in_order(rows, gathered);
  const auto digest = PassedBlocks::digest_of(std::as_bytes(std::span(got, rows.size() * width)));
  if (const auto known = passed.find(block, digest))
    return {known->error, known->checksum, std::nullopt};
  CheckResult verdict =
      check_elements(reference.dtype(), reference.elements_of(block, spare), got,
                     [&](Index i) { return name(rows.begin + i / width, i % width); });
  if (!verdict.fault) passed.add(block, digest, {verdict.error, verdict.checksum});
  return verdict;
}

/// A result may have rows that stand for none of the matrix's, and they must be 0.
template <class T>
std::optional<std::string> find_stray_element(Index stored_rows, const ResultView& result) {
  const DenseForm& form = result.form;
  if (form.row_map.empty() && form.rows == stored_rows) return std::nullopt;
  Buffer<Index> is_mapped(divide_up(form.rows, 64), 0);
  for (Index row = 0; row < stored_rows; ++row) {
    const Index mapped = form.row_map.empty() ? row : form.row_map[row];
    if (mapped != nowhere) is_mapped[mapped / 64] |= Index{1} << mapped % 64;
  }
  const ResultView every_row{result.data, {form.rows, form.k, form.by_columns}};
  for (Index row = 0; row < form.rows; ++row) {
    if ((is_mapped[row / 64] >> row % 64 & 1) != 0) continue;
    for (Index c = 0; c < form.k; ++c) {
      if (const T got = every_row.at<T>(row, c); got != T{}) {
        return fmt::format("the result's empty row {} is {}, but should be 0", row + 1,
                           spell_element(got));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

CheckResult check_elements(Dtype dtype, const ExpectedElements& expected, const void* got,
                           const std::function<std::string(Index position)>& name) {
  return with_element(dtype, [&]<class T>(T) -> CheckResult {
    const auto* elements = static_cast<const T*>(got);
    const auto [error, worst, checksum] =
        at_full_speed([&] { return compare(expected, elements); });
    if (error <= 1) return {error, checksum, std::nullopt};
    return {error, checksum,
            fmt::format("{} is {}, but should be {}", name(worst), spell_element(elements[worst]),
                        spell_expected<T>(expected, worst))};
  });
}

CheckResult check_result(const Reference& reference, const ResultView& result, PassedBlocks& passed,
                         const NameElement& name) {
  const NameElement by_row_and_column = [&](Index row, Index column) {
    return fmt::format("stored row {}{}", row + 1,
                       reference.width() > 1 ? fmt::format(", column {}", column + 1) : "");
  };
  std::vector<CheckResult> blocks(reference.block_count());
  reference.for_each_block([&](Index block, ExpectedElements& spare) {
    blocks[block] = with_element(reference.dtype(), [&]<class T>(T) {
      return check_block<T>(reference, block, result, name ? name : by_row_and_column, passed,
                            spare);
    });
  });
  CheckResult whole;
  for (const CheckResult& block : blocks) whole.include(block);
  if (whole.fault) return whole;
  whole.fault = with_element(reference.dtype(), [&]<class T>(T) {
    return find_stray_element<T>(reference.rows(), result);
  });
  if (whole.fault) whole.error = unbounded;
  return whole;
}

CheckResult check_result(const Reference& reference, const ResultView& result,
                         const NameElement& name) {
  PassedBlocks none(reference.block_count());
  return check_result(reference, result, none, name);
}

}  // namespace spbench
