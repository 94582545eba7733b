#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/timing/sampling.hpp"
#include "base/timing/statistics.hpp"
#include "bench/check/check.hpp"
#include "kernels/formats/triplet.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "kernels/shared/triplet.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

enum class Flaw { none, drops_an_entry, skips_a_row, accumulates, remembers, loses_precision };

template <class T, Flaw Kind>
struct FlawedKernel {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const kernel::Triplet<T, std::uint32_t> csr(arguments);
    const T* operand = static_cast<const T*>(arguments.operand);
    T* result = static_cast<T*>(arguments.result);
    static std::vector<T> remembered;
    for (Index row = Kind == Flaw::skips_a_row ? 1 : 0; row < arguments.cuts[1].row; ++row) {
      T sum = Kind == Flaw::accumulates && !std::isnan(result[row]) ? result[row] : 0;
      for (Index entry = csr.rows[row]; entry < csr.rows[row + 1]; ++entry) {
        if (Kind == Flaw::drops_an_entry && entry == 1) continue;
        const T x = operand[csr.columns[entry]];
        sum += csr.values[entry] * (Kind == Flaw::loses_precision ? static_cast<float>(x) : x);
      }
      if (row == remembered.size()) remembered.push_back(sum);
      result[row] = Kind == Flaw::remembers ? remembered[row] : sum;
    }
  }
  static constexpr kernel::Phases phases{{multiply}};
};

template <class T, Flaw Kind>
Record judge(const Matrix& matrix) {
  const auto code = [](const Problem&, Index) {
    return KernelCode{{}, {}, {}, {}, &FlawedKernel<T, Kind>::phases};
  };
  const Variant variant{
      .name = "flawed",
      .summary = "",
      .kernels = product_kernels(triplet_planner(RowStorage::offset_a_row, cut_rows_evenly, code)),
      .serial = true,
      .is_prebuilt = true};
  const Dtype dtype = sizeof(T) == 4 ? Dtype::f32 : Dtype::f64;
  return try_case(matrix, case_of({&find_format("csr"), &variant}, dtype, 1, 1), shared_compiler())
      .record;
}

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
  Bytes bytes(values.size() * sizeof(T));
  std::ranges::copy(values, bytes.as<T>());
  return bytes;
}

template <class T>
CheckResult typed_verdict(const std::string& tensor, Dtype dtype, const std::vector<T>& operand,
                          const std::vector<T>& result, const RowMap& row_map = {}) {
  return check_result(spmv_reference(matrix_of(tensor), {.dtype = dtype}, bytes_of(operand)),
                      {bytes_of(result), {result.size(), 1, false, row_map}});
}

CheckResult verdict_on(const std::string& tensor, const std::vector<double>& operand,
                       double result) {
  return typed_verdict(tensor, Dtype::f64, operand, {result});
}

}  // namespace

TEST_CASE("a block that has passed is not worked out again, and any other block is") {
  int computed = 0;
  const Reference sevens(Dtype::f64, 1, 2, [&](Range, ExpectedElements& target) {
    ++computed;
    target.sums = {7, 7};
    target.bounds = {0.5, 0.5};
  });
  PassedBlocks passed(sevens.block_count());
  const auto check = [&](double second) {
    return check_result(sevens, {bytes_of<double>({7, second}), {1, 2}}, passed);
  };
  for (int turn = 0; turn < 2; ++turn) {
    CHECK(check(7).error == 0);
    CHECK(check(7.25).error == 0.5);
    CHECK(check(7.25).checksum == 14.25);
  }
  CHECK(computed == 2);
  for (int turn = 0; turn < 2; ++turn) CHECK(check(8).fault);
}

TEST_CASE("a wrong kernel is caught, and gets no time") {
  const Matrix matrix = matrix_of("2\n3 3\n2 1 0.1\n2 3 0.7\n3 2 0.3\n3 3 2\n");
  CHECK(judge<double, Flaw::none>(matrix).status == Status::ok);
  for (const Record& record :
       {judge<double, Flaw::drops_an_entry>(matrix), judge<double, Flaw::skips_a_row>(matrix),
        judge<double, Flaw::accumulates>(matrix), judge<double, Flaw::remembers>(matrix),
        judge<double, Flaw::loses_precision>(matrix)}) {
    CHECK(record.status == Status::wrong);
    CHECK(record.error > 1);
    CHECK(has(record.reason.value_or(""), "but should be"));
    CHECK_FALSE(record.compute_ms);
  }
}

TEST_CASE("one lost entry in a long f32 row is caught, though far inside the rounding bound") {
  std::string text;
  for (int column = 1; column <= 100000; ++column) text += fmt::format("1 {} 1\n", column);
  const Matrix matrix = matrix_of(text);
  CHECK(judge<float, Flaw::none>(matrix).status == Status::ok);
  CHECK(has(judge<float, Flaw::drops_an_entry>(matrix).reason.value_or(""), "small integers"));
}

TEST_CASE("the reference sums in higher precision, and the bound is 2 eps x terms x magnitude") {
  CHECK(verdict_on("1 1 1e17\n1 2 1\n1 3 -1e17\n", {1, 1, 1}, 1).error == 0);
  CHECK(verdict_on("1 1 1e17\n1 2 1\n1 3 -1e17\n", {1, 1, 1}, 0).error > 0);
  CHECK(verdict_on("1 1 0.5\n1 2 0.5\n", {1, 1}, 1 + 0x1p-51).error == 0.5);
  CHECK(verdict_on("1 1 0.5\n1 2 0.5\n", {1, 1}, 1 + 0x1p-49).fault);
  CHECK(verdict_on("1 1 inf\n", {1}, NAN).fault);
  CHECK(verdict_on("1 1 1\n", {1}, INFINITY).fault);
  CHECK_FALSE(verdict_on("1 1 1e308\n1 2 1e308\n1 3 -1e308\n", {1, 1, 1}, 1e308).fault);
}

TEST_CASE(
    "the check sees each part of a complex number, the last bit of an integer, and stray rows") {
  using Complex = std::complex<double>;
  const std::string complex_entry =
      "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 2\n";
  CHECK_FALSE(typed_verdict<Complex>(complex_entry, Dtype::c128, {{3, 4}}, {{-5, 10}}).fault);
  CHECK(typed_verdict<Complex>(complex_entry, Dtype::c128, {{3, 4}}, {{-5, -10}}).fault ==
        "stored row 1 is -5-10i, but should be -5+10i");
  CHECK(typed_verdict<Complex>(complex_entry, Dtype::c128, {{3, 4}}, {{11, 10}}).fault);
  CHECK_FALSE(typed_verdict<std::int64_t>("1 1 1\n", Dtype::i64, {INT64_MAX}, {INT64_MAX}).fault);
  CHECK(typed_verdict<std::int64_t>("1 1 1\n", Dtype::i64, {INT64_MAX}, {INT64_MAX - 1}).fault);
  CHECK_FALSE(typed_verdict<double>("1 1 2\n", Dtype::f64, {3}, {0, 6}, {1}).fault);
  CHECK(typed_verdict<double>("1 1 2\n", Dtype::f64, {3}, {1, 6}, {1}).fault);
  CHECK(typed_verdict<double>("1 1 2\n", Dtype::f64, {3}, {0, 0}, {nowhere}).fault);
}

TEST_CASE("a cold sample is one call after an eviction, whose time is no part of it") {
  std::string events;
  const auto call = [&](Index calls) {
    events.append(calls, 'c');
    return 0x1p-10;
  };
  const auto evict = [&] {
    events += 'e';
    return 25.0;
  };
  CHECK(take_samples(call, {}, evict).ms == std::vector<double>(8, 0x1p-10));
  CHECK(events == "cecececececececec");
}

TEST_CASE("an interlude comes between samples, rarely, and never after the last") {
  const auto events_of = [](double ms_a_call, const SamplingOptions& options) {
    std::string events;
    const auto call = [&](Index /*calls*/) {
      events += 'c';
      return ms_a_call;
    };
    take_samples(call, options, {}, [&] { events += 'i'; });
    return events;
  };
  CHECK(events_of(500, {.samples = 8, .warmup_calls = 0}) == "ccccicccc");
  CHECK(events_of(10, {}) == "cccccciccccciccccciccccc");
}

TEST_CASE("short kernels are batched, and long ones sampled six times") {
  const auto taking = [](double ms) {
    return [ms](Index calls) { return ms * static_cast<double>(calls); };
  };
  const Samples brief = take_samples(taking(0x1p-10), {});
  CHECK(brief.calls_per_sample == 512);
  CHECK(brief.ms == std::vector<double>(400, 0x1p-10));
  CHECK(take_samples(taking(500), {}).ms.size() == 6);
  CHECK(take_samples(taking(1), {.samples = 3}).ms.size() == 3);

  double stall = 9;
  const auto stalling_once = [&](Index calls) {
    return std::exchange(stall, 0) + taking(0x1p-10)(calls);
  };
  CHECK(take_samples(stalling_once, {.samples = 5, .warmup_calls = 0}).calls_per_sample == 512);
}

TEST_CASE("the median's interval matches the sign test's tables") {
  const auto summary_of = [](int count) {
    std::vector<double> samples;
    for (int i = count; i > 0; --i) samples.push_back(i);
    const SampleSummary summary = summarize(samples);
    const Interval interval = summary.interval.value_or(Interval{0, 0});
    return std::vector{summary.min, summary.median, interval.low, interval.high};
  };
  CHECK(summary_of(5) == std::vector<double>{1, 3, 0, 0});
  CHECK(summary_of(6) == std::vector<double>{1, 3.5, 1, 6});
  CHECK(summary_of(20) == std::vector<double>{1, 10.5, 6, 15});
  CHECK(summary_of(100) == std::vector<double>{1, 50.5, 40, 61});
  CHECK(summary_of(10000) == std::vector<double>{1, 5000.5, 4902, 5099});
}

}  // namespace spbench::test
