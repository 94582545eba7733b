#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "algorithms/gcn/transposer.hpp"
#include "base/json_value.hpp"
#include "bench/check/layer_check.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

/// Not symmetric, and with rows and columns that are empty.
Matrix directed_graph(Index size) {
  return random_matrix(
      size, size, [](Random& r, Index row) { return row % 5 == 1 ? 0 : 1 + r.below(4); },
      small_count, [size](Random& r, Index) { return r.below(size - 2); });
}

PlainProduct product_by(const Matrix& matrix, Problem problem) {
  problem.threads = 1;
  return PlainProduct(
      prepare_kernel(plan_kernel(*find_variant("reference").variant, spmm_primitive(), {matrix},
                                 problem, Team(1, Binding::none)),
                     shared_compiler()));
}

/// A layer that the test runs itself.
struct OpenLayer {
  OpenLayer(Index size, Layout layout)
      : problem{.dtype = Dtype::f64, .k = 3, .threads = 2, .layout = layout},
        team(problem.threads, Binding::none),
        matrix(directed_graph(size)),
        graph(matrix, std::nullopt, 1),
        transposer(graph.adjacency, problem, team),
        layer(graph, problem, 1) {
    Random random(size);
    std::generate_n(layer.all_features.view().first, size * problem.k,
                    [&] { return random.real(); });
    transposer.run();
    transposed = transposer.result();
    forward.emplace(product_by(graph.adjacency, problem));
    backward.emplace(product_by(transposed, problem));
  }

  double loss() {
    layer.run(*forward, *backward);
    double sum = 0;
    for (Index row = 0; row < layer.size; ++row) {
      for (Index c = 0; c < 2 * layer.k; ++c) {
        const double label = layer.labels[row] == c ? 1 : 0;
        sum += std::pow(layer.output[c / layer.k].view().at(row, c % layer.k) - label, 2) / 2;
      }
    }
    return sum;
  }

  Problem problem;
  Team team;
  Matrix matrix;
  gcn::Subgraph graph;
  gcn::Transposer transposer;
  gcn::Layer<double> layer;
  Matrix transposed;
  std::optional<PlainProduct> forward;
  std::optional<PlainProduct> backward;
};

Json gcn_results(const Sandbox& box, const std::string& arguments) {
  box.write("g.tns", spell(directed_graph(30)));
  return Json::parse(
      box.run("g.tns --dims 30,30 --op gcn --k 4 --emit json " + arguments).out)["results"];
}

}  // namespace

TEST_CASE("the gradients agree with finite differences") {
  if (!has_openblas()) return;
  for (const Layout layout : {Layout::row, Layout::column}) {
    OpenLayer open(11, layout);
    gcn::Layer<double>& layer = open.layer;

    const auto compare = [&](gcn::Dense<double>& input, gcn::Dense<double>& gradient) {
      double largest = 0;
      for (Index i = 0; i < input.rows * input.columns; ++i) {
        constexpr double step = 1e-6;
        double& value = input.view().first[i];
        const double middle = std::exchange(value, value + step);
        const double above = open.loss();
        value = middle - step;
        const double slope = (above - open.loss()) / (2 * step);
        value = middle;
        open.loss();
        CHECK(std::abs(gradient.view().first[i] - slope) < 1e-6);
        largest = std::max(largest, std::abs(slope));
      }
      CHECK(largest > 0.1);
    };
    compare(layer.all_features, layer.features_gradient);
    compare(layer.bias, layer.bias_gradient);
    for (const gcn::Half half : gcn::halves)
      compare(layer.weights[half], layer.weights_gradient[half]);
  }
}

TEST_CASE("rows are scaled by their degree, and the transpose needs no symmetry") {
  const gcn::Subgraph graph(matrix_of("1 2 2\n1 3 4\n2 1 3\n3 3 5\n"), std::nullopt, 1);
  CHECK(spell(graph.adjacency) == "1 2 1\n1 3 2\n2 1 3\n3 3 5\n");
  for (const int threads : {1, 2, 5}) {
    const Team team(threads, Binding::none);
    gcn::Transposer transposer(graph.adjacency, {.threads = threads}, team);
    transposer.run();
    CHECK(spell(transposer.result()) == "1 2 3\n2 1 1\n3 1 2\n3 3 5\n");
    CHECK(transposer.is_right());
    transposer.poison();
    CHECK_FALSE(transposer.is_right());
  }
}

TEST_CASE("each step's check notices one wrong element") {
  if (!has_openblas()) return;
  using Check = gcn::LayerCheck<double>;
  OpenLayer open(600, Layout::row);
  gcn::Layer<double>& layer = open.layer;
  Check check(layer, 2);
  const auto notices = [&](double (Check::*of_step)(), gcn::Dense<double>& result) {
    CHECK((check.*of_step)() <= 1);
    double& last = result.view().at(result.rows - 1, 2);
    const double right = std::exchange(last, last + 1e-3);
    CHECK((check.*of_step)() > 1);
    last = right;
  };
  layer.run(*open.forward, *open.backward, [&](gcn::Stage stage) {
    if (stage == gcn::Stage::look_up) notices(&Check::look_up, layer.features);
    if (stage == gcn::Stage::project) {
      notices(&Check::project, layer.output[gcn::self]);
      notices(&Check::project, layer.projected);
    }
    if (stage == gcn::Stage::add_bias) notices(&Check::add_bias, layer.output[gcn::neighbours]);
    if (stage == gcn::Stage::rectify) notices(&Check::rectify, layer.output[gcn::self]);
    if (stage == gcn::Stage::aggregate || stage == gcn::Stage::add_bias) check.remember_output();
  });
  notices(&Check::mask, layer.gradient[gcn::neighbours]);
  notices(&Check::project_back, layer.features_gradient);
  for (const gcn::Half half : gcn::halves)
    notices(&Check::project_back, layer.weights_gradient[half]);
  notices(&Check::reduce, layer.bias_gradient);
}

TEST_CASE("every kernel gives the layer the same output, in both types and layouts") {
  if (!has_openblas()) return;
  const Matrix matrix = directed_graph(50);
  std::optional<double> first;
  for (const KernelChoice& kernel : own_kernels()) {
    for (const Dtype dtype : {Dtype::f64, Dtype::f32}) {
      Case which = case_of(kernel, dtype, 3, 2);
      which.op = &find_operation(Op::gcn);
      which.problem.layout = dtype == Dtype::f32 ? Layout::column : Layout::row;
      which.problem.padding_limit = HUGE_VAL;
      if (kernel.format->name == "levels") which.problem.parameters = {{"levels", "ss"}};
      const double sum = run_on(matrix, which, shared_compiler()).record.checksum.value_or(0);
      first = first.value_or(sum);
      CHECK(std::abs(sum / *first - 1) < 1e-5);
    }
  }
}

TEST_CASE(
    "a layer gives a record for the whole and one a step, which add up but for the transpose") {
  if (!has_openblas()) return;
  const Sandbox box;
  const Json records = gcn_results(box, "--variant reference");
  std::string ops;
  double sum = 0;
  for (const Json& record : records) {
    ops += record["op"].get<std::string>() + " ";
    CHECK(record["compute_ms"].get<double>() > 0);
    if (record["op"] != "gcn/transpose") sum += record["compute_ms"].get<double>();
  }
  CHECK(ops ==
        "gcn gcn/lookup gcn/transpose gcn/sparse gcn/dense gcn/bias gcn/relu gcn/mask gcn/reduce ");
  CHECK(std::abs(sum / records[0]["compute_ms"].get<double>() - 2) < 1e-6);
  CHECK(records[3]["name"] == "g/gcn/sparse/csr/reference/t1/dims=30x30/k=4");
  for (const Json& record : gcn_results(box, "--variant reference --rounds 3"))
    CHECK(record["samples"] == 3);

  const std::string run = "g.tns --dims 30,30 --op gcn --variant reference ";
  CHECK(std::ranges::count(box.run(run + "--dry-run").out, '\n') == 9);
  box.run(run + "-o all.csv");
  box.shell("head -n 5 all.csv > cut.csv");
  CHECK(box.run(run + "-o cut.csv --resume").code == 0);
  CHECK(std::ranges::count(box.read("cut.csv"), '\n') == 10);
}

TEST_CASE("the vertex sample depends on the seed alone") {
  if (!has_openblas()) return;
  const Sandbox box;
  const auto checksum = [&](const std::string& more) {
    const Json whole = gcn_results(box, "--variant reference --vertices 12 " + more)[0];
    CHECK(has(whole["detail"], "vertices=12 "));
    return whole["checksum"].get<double>();
  };
  CHECK(std::abs(checksum("") - checksum("--reorder rcm")) < 1e-9);
  CHECK(checksum("") != checksum("--seed 2"));
}

TEST_CASE("a wrong sparse kernel makes the whole layer wrong") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("mine.cpp", replace_all(box.shell("spbench source --starter").out, "] +=", "] -="));
  for (const Json& record : gcn_results(box, "--variant mine --plugin mine.cpp --threads 1")) {
    CHECK(record["status"] == "wrong");
    CHECK(has(record["reason"], "in the sparse step"));
    CHECK(record["compute_ms"].is_null());
  }
}

TEST_CASE("a layer that cannot run is skipped with the reason") {
  const Sandbox box;
  CHECK(has(box.run("t.tns --op gcn --variant reference").out, "gcn needs a square matrix"));
  CHECK(has(gcn_results(box, "--variant reference --dtype i32")[0]["reason"], "f64 and f32 only"));
  CHECK(has(box.run("t.tns --op spmv --vertices 3").err, "--vertices is for gcn"));
}

}  // namespace spbench::test
