#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <cmath>
#include <map>
#include <thread>

#include "algorithms/blas.hpp"
#include "algorithms/cp/gram.hpp"
#include "base/json_value.hpp"
#include "base/text.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/cp_example.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

Json cp_record(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome = box.run("--op cp --emit json " + arguments);
  INFO(outcome.err << outcome.out);
  REQUIRE(outcome.code == 0);
  return Json::parse(outcome.out)["results"][0];
}

Ktensor model_in(const std::string& text) {
  ReadSettings settings;
  settings.is_operand = true;
  return read(text, settings).ktensor.value_or(Ktensor{});
}

constexpr const char* small_model =
    "ktensor\n3\n3 2 3\n1\n1\nmatrix\n2\n3 1\n1\n2\n3\nmatrix\n2\n2 1\n4\n5\nmatrix\n2\n3 "
    "1\n6\n7\n0.5\n";

}  // namespace

TEST_CASE("cp reaches the fits and the weights that pyttb does from the same start") {
  if (!has_openblas()) return;
  for (const CpExample& example : cp_examples()) {
    const Sandbox box;
    for (const char* kernel :
         {"--variant slim --threads 3 --warmup 25", "--variant reference --threads 1"}) {
      const Json record = cp_record(
          box, fmt::format("{} {} --write-result model.txt", example.write_to(box), kernel));
      CHECK(std::abs(record["fit"].get<double>() - example.fit) < 1e-12);
      CHECK(has(record["detail"], fmt::format("iterations={} mttkrp_ms=", example.iterations)));
      const Ktensor model = model_in(box.read("model.txt"));
      REQUIRE(model.sizes == example.sizes);
      CHECK(std::abs(model.weights.front() - example.largest_weight) < 1e-9);
      CHECK(std::ranges::is_sorted(model.weights, std::greater()));
      for (const Buffer<double>& factor : model.factors) {
        double square = 0;
        for (Index i = 0; i < factor.size(); i += example.rank) square += factor[i] * factor[i];
        CHECK(std::abs(square - 1) < 1e-12);
        CHECK(factor.back() == 0);
      }
    }
  }
}

TEST_CASE("cp goes on from a written model, stops at its tolerance, and runs in f32") {
  if (!has_openblas()) return;
  const Sandbox box;
  CpExample example = cp_examples().front();
  const std::string kernel = " --variant reference --threads 1";
  CHECK(std::abs(
            cp_record(box, example.write_to(box) + kernel + " --dtype f32")["fit"].get<double>() -
            example.fit) < 1e-5);
  example.iterations /= 2;
  const std::string half = example.write_to(box) + kernel;
  cp_record(box, half + " --write-result half.txt.gz");
  const Json rest = cp_record(box, replace_all(half, "start.txt", "half.txt.gz"));
  CHECK(std::abs(rest["fit"].get<double>() - example.fit) < 1e-12);
  CHECK(has(cp_record(box, half + " --tolerance 1")["detail"], "iterations=2 "));
}

TEST_CASE("a singular Gram matrix gives the fit of the lower rank") {
  if (!has_openblas()) return;
  const Sandbox box;
  cp_examples().front().write_to(box);
  const auto fit = [&](const char* arguments) {
    return cp_record(box, fmt::format("x.tns --variant reference --threads 1 {}", arguments))["fit"]
        .get<double>();
  };
  CHECK(std::abs(fit("--fill u --rank 6") - fit("--fill u --rank 1")) < 1e-9);
  CHECK(std::abs(fit("--fill u --rank 6 --dtype f32") - fit("--fill u --rank 1")) < 1e-5);
  CHECK(fit("--fill h --rank 2") == 0);
  CHECK(fit("--rank 100") > 0.999);

  // The product of its two matrices is the generalised inverse.
  const auto [first, last] = als::invert({4, 4, 0, 4, 4, 0, 0, 0, 0}, 3, Dtype::f64);
  CHECK(std::abs(first[0] * last[1] + first[1] * last[4] + first[2] * last[7] - 1.0 / 16) < 1e-15);
  CHECK(last[8] == 0);
}

TEST_CASE("cp refuses what has no fit, and finds a kernel that goes wrong after its probe") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("zeros.tns", "1 1 0\n2 2 0\n");
  box.write("nan.tns", "1 1 nan\n2 2 1\n");
  CHECK(has(box.run("zeros.tns --op cp --variant reference").out, "squares add up to 0"));
  CHECK(has(box.run("nan.tns --op cp --variant reference").out, "cannot fit the value nan"));

  // The probe makes 3 calls and the sampling 3. The last of the next 6 gives the fit.
  const auto run_flaky = [&](const std::string& error, int call = 12) {
    const std::string end = "  return SPBENCH_OK;\n}\n\n// Free";
    box.write("flaky.cpp",
              replace_all(box.shell("spbench source --starter --op mttkrp").out, end,
                          "static int calls = 0;\n"
                          "if (++calls == " +
                              std::to_string(call) + ") *static_cast<Value*>(result) += " + error +
                              ";\n" + end));
    const Outcome flaky = box.run(
        "t.tns --iterations 2 --rank 1 --warmup 0 --cold --threads 1 --plugin flaky.cpp --variant "
        "flaky");
    CHECK(flaky.code == 3);
    return flaky.out;
  };
  CHECK(has(run_flaky("1"), "the iteration gave a fit of"));
  CHECK(has(run_flaky("1e6", 11), "the fit fell from"));
  CHECK(
      has(run_flaky("__builtin_nan(\"\")"), "in iteration 2, for mode 3, row 1, column 1 is nan"));
}

TEST_CASE("cp fits small counts beside one entry that dwarfs them") {
  if (!has_openblas()) return;
  Random random(3);
  std::string lines = "5 5 5 1e8\n";
  double square = 0;
  for (Index cell = 0; cell < 8000; cell += 1 + random.below(60)) {
    const auto count = static_cast<double>(1 + random.below(2));
    lines += fmt::format("{} {} {} {}\n", 1 + cell / 400, 1 + cell / 20 % 20, 1 + cell % 20, count);
    square += count * count;
  }
  const Sandbox box;
  box.write("outlier.tns", lines);
  for (const int seed : {1, 2, 3}) {
    const Json record = cp_record(
        box, fmt::format(
                 "outlier.tns --rank 8 --iterations 30 --seed {} --variant reference --threads 1",
                 seed));
    // A model of the outlier alone would leave the counts as its residual.
    CHECK((1 - record["fit"].get<double>()) * 1e8 < 2 * std::sqrt(square));
  }
}

TEST_CASE("a given start counts in full, even in a mode that is compacted") {
  if (!has_openblas()) return;
  const Sandbox box;
  CpExample example = cp_examples().front();
  const std::string run =
      example.write_to(box) + " --variant reference --threads 1 --compact always";
  const Json record = cp_record(box, run);
  CHECK(std::abs(record["fit"].get<double>() - example.fit) < 1e-12);
  CHECK(has(record["figures"], fmt::format("iterations={} mttkrp_ms=", example.iterations)));
}

TEST_CASE("more threads than OpenBLAS has buffers for can call it at once") {
  if (!has_openblas()) return;
  constexpr Index n = 160;
  const Blas::OneThreadEach one_thread_each;
  std::vector<double> ones(n * n, 1);
  std::atomic<int> wrong = 0;
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 700; ++i) {
      threads.emplace_back([&] {
        std::vector<double> product(n * n);
        const View<double> square{ones.data(), n, n, false, n};
        Blas::instance().multiply(square, square, {product.data(), n, n, false, n});
        if (std::ranges::count(product, n) != n * n) ++wrong;
      });
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("cp in f32 keeps its numbers in range for any scale and a high order") {
  if (!has_openblas()) return;
  const Sandbox box;
  for (const auto& [order, exponent] : {std::pair{3, -25}, {3, 25}, {12, -4}, {24, 0}}) {
    Random random(1);
    std::string lines;
    for (int i = 0; i < 200; ++i) {
      for (int mode = 0; mode < order; ++mode) lines += fmt::format("{} ", 1 + random.below(12));
      lines += fmt::format("{}e{}\n", 1 + random.below(9), exponent);
    }
    box.write("x.tns", lines);
    const auto fit = [&](const char* dtype) {
      return cp_record(box,
                       fmt::format("x.tns --rank 2 --variant reference --dtype {}", dtype))["fit"]
          .get<double>();
    };
    INFO("order " << order << ", exponent " << exponent);
    CHECK(std::abs(fit("f32") / fit("f64") - 1) < 1e-2);
  }
}

TEST_CASE("a ktensor is read as people save it, and its faults are named") {
  for (const std::string& text :
       {std::string(small_model), replace_all(small_model, "\n", " \r\n"),
        "\xef\xbb\xbf# a model\n\n" + replace_all(small_model, "0.5\n", "5.0000e-01")}) {
    const Ktensor model = model_in(text);
    REQUIRE(model.factors.size() == 3);
    CHECK(model.factors[2] == Buffer<double>{6, 7, 0.5});
  }
  const auto fault = [](const char* from, const char* to) {
    return error_of([&] { model_in(replace_all(small_model, from, to)); });
  };
  CHECK(fault("matrix", "facmatrix") == "no error");
  CHECK(fault("ktensor", "// GenTen\nktensor indices-start-at-zero") == "no error");
  CHECK(fault("3 2 3\n1\n", "3 2 3\nx\n") == "in:4: the rank 'x' is not a number");
  CHECK(fault("0.5\n", "") == "in:21: the ktensor ends before the end of factor 3");
  CHECK(fault("0.5\n", "0.5\n1\n") == "in:23: the ktensor has more numbers than its sizes allow");
  CHECK(fault("0.5", "inf") == "in:22: a ktensor must be finite, not inf");
  CHECK(has(fault("2\n2 1\n", "2\n2 2\n"), "in:14: factor 2 must start with"));

  const Sandbox box;
  box.write("k.txt", small_model);
  const std::string run = "t.tns --x k.txt --variant reference --threads 1 -o r.csv ";
  CHECK(box.run(run + "--rank 1 --out-mode 1 --write-result -").out ==
        "1 1 108.5\n2 1 0\n3 1 -20\n");
  CHECK(has(box.run(run + "--rank 2").err, "the ktensor has rank 1; pass --rank 1"));
  CHECK(has(box.run(run + "--rank 1 --dims 4,2,3").err, "the ktensor is 3x2x3, but must be 4x2x3"));
  CHECK(has(box.run(run + "--op spmv").err, "an operation such as mttkrp or cp"));
}

}  // namespace spbench::test
