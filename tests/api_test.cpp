// The library as a user's program calls it. The right answers are plain loops over the entries.
#include <omp.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <thread>

#include "api/tensor_data.hpp"
#include "kernels/backends/cpu/phased_routine.hpp"
#include "kernels/formats/kernel_source.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "spbench/cp.hpp"
#include "spbench/prepare.hpp"
#include "spbench/tucker.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

using Doubles = std::vector<double>;

/// Small integers, so that every sum is exact. The entries come unsorted, with duplicates.
struct DrawnEntries {
  std::vector<Index> shape;
  std::vector<int> coords{};
  Doubles values{};

  DrawnEntries(std::vector<Index> sizes, Index count) : shape(std::move(sizes)) {
    Random random(count);
    for (Index i = 0; i < count; ++i) {
      for (const Index size : shape) coords.push_back(static_cast<int>(random.below(size)));
      values.push_back(static_cast<double>(1 + random.below(9)));
    }
  }

  Tensor tensor() const { return {coords, values, shape}; }
  Index at(Index entry, std::size_t mode) const {
    return static_cast<Index>(coords[entry * shape.size() + mode]);
  }

  Doubles mttkrp(const std::vector<Doubles>& factors, std::size_t mode, Index k) const {
    Doubles product(shape[mode] * k);
    for (Index i = 0; i < values.size() * k; ++i) {
      double term = values[i / k];
      for (std::size_t other = 0; other < shape.size(); ++other)
        term *= other == mode ? 1 : factors[other][at(i / k, other) * k + i % k];
      product[at(i / k, mode) * k + i % k] += term;
    }
    return product;
  }
  Doubles times(const Doubles& x, Index k = 1) const { return mttkrp({{}, x}, 0, k); }
};

Doubles small_integers(Index count) {
  Random random(count);
  Doubles all(count);
  for (double& one : all) one = static_cast<double>(random.below(17)) - 8;
  return all;
}

PrepareOptions for_test(const std::string& format, Index k = 1, int threads = 3) {
  return {.k = k, .format = format, .threads = threads, .compiler = test_compiler("-O0")};
}

Doubles product_of(const PreparedMatrix& a, const Doubles& x) {
  Doubles y(a.rows() * a.k(), NAN);
  a.apply(x, y);
  return y;
}

}  // namespace

TEST_CASE("every kernel applies to the caller's arrays, again and again") {
  const DrawnEntries entries({301, 77}, 900);
  const Tensor tensor = entries.tensor();
  for (const KernelChoice& kernel : own_kernels()) {
    const Index k = kernel.variant->splits_dense_columns || kernel.format->name == "slim" ? 3 : 1;
    const PrepareOptions options = for_test(std::string(kernel.variant->name), k);
    INFO(options.format);
    const PreparedMatrix a = prepare(tensor, options);
    CHECK(a.variant() == options.format);
    for (const Doubles& x : {small_integers(77 * k), Doubles(77 * k, 2)})
      CHECK(product_of(a, x) == entries.times(x, k));
  }
}

TEST_CASE("CSR and COO arrays keep their shape, and a tensor is compacted") {
  const std::vector<std::size_t> offsets{0, 0, 2, 2, 2, 3, 3};
  const std::vector<short> columns{8, 1, 8};
  const std::vector<float> values{2, 3, 4};
  const std::vector<float> x{0, 10, 0, 0, 0, 0, 0, 0, 100};
  for (const Tensor& matrix : {Tensor::from_csr(6, 9, offsets, columns, values),
                               Tensor::from_coo(6, 9, std::vector{1, 1, 4}, columns, values)}) {
    std::vector<float> y(6, NAN);
    prepare(matrix, for_test("auto")).apply(x, y);
    CHECK(y == std::vector<float>{0, 230, 0, 0, 400, 0});
  }

  const Tensor tensor(std::vector{7, 1, 8, 2, 0, 5, 7, 1, 5}, Doubles{2, 3, 4}, {10, 2, 9});
  PrepareOptions options = for_test("levels");
  for (const char* levels : {"sss", "ddd", "sds"}) {
    options.format_parameters["levels"] = levels;
    const PreparedMatrix a = prepare(tensor, options);
    CHECK(a.row_coords() == std::vector<std::int64_t>{2, 0, 7, 1});
    CHECK(a.col_coords() == std::vector<std::int64_t>{5, 8});
    CHECK(product_of(a, {10, 100}) == Doubles{30, 240});
  }
  options = for_test("csr", 2);
  options.col_modes = {1};
  options.transpose = true;
  options.layout = Layout::column;
  const PreparedMatrix flipped = prepare(tensor, options);
  CHECK(flipped.col_coords() == std::vector<std::int64_t>{2, 5, 7, 5, 7, 8});
  CHECK(product_of(flipped, {1, 10, 100, 2, 20, 200}) == Doubles{3, 240, 6, 480});
}

TEST_CASE("a tensor of order 2 keeps its shape, or is refused if that cannot fit") {
  const Sandbox box;
  box.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n5 3 2\n1 1 10\n5 3 30\n");
  for (const Tensor& matrix :
       {load(box.path("a.mtx")), Tensor(std::vector{0, 0, 4, 2}, Doubles{10, 30}, {5, 3})})
    CHECK(product_of(prepare(matrix, for_test("csr")), {1, 2, 3}) == Doubles{10, 0, 0, 0, 90});

  const Tensor vast =
      Tensor::from_coo(Index{1} << 50, 9, std::vector{7}, std::vector{8}, Doubles{2});
  PrepareOptions options = for_test("csr");
  CHECK(has(error_of([&] { prepare(vast, options); }), "compaction = always"));
  options.compaction = Compaction::always;
  CHECK(product_of(prepare(vast, options), {3}) == Doubles{6});
}

TEST_CASE("a message names the caller's options, and counts modes from 0") {
  const Sandbox box;
  box.write("a.tns", "1 2 3 5\n1 2 3 6\n");
  const auto message = [&](const LoadOptions& options) {
    return error_of([&] { load(box.path("a.tns"), options); });
  };
  CHECK(has(message({.read = {Dialect::frostt, 1, {3, 3, 2}}}), "the index 3 in mode 2"));
  CHECK(has(message({.duplicates = Duplicates::error}),
            "(0, 1, 2) has a duplicate, which 'duplicates = error'"));
}

TEST_CASE("a kernel that stores past the caches takes a result that starts anywhere") {
  const DrawnEntries ragged({6000, 40}, 20000);
  DrawnEntries regular = ragged;
  regular.values.resize(6000);
  for (std::size_t row = 0; row < 6000; ++row) regular.coords[2 * row] = static_cast<int>(row);
  regular.coords.resize(2 * 6000);
  for (const bool is_ragged : {true, false}) {
    const DrawnEntries& entries = is_ragged ? ragged : regular;
    const auto matrix = api::matrix_of(entries.tensor());
    for (const Index k : {1U, 8U}) {
      const Variant& slim = *find_variant("slim").variant;
      // Only a second-level cache that holds a window lets SpMM collect its rows.
      const Index l2 = is_ragged && k > 1 ? 1 << 17 : 64;
      Problem problem{
          .k = k, .threads = 2, .takes_unaligned_arrays = true, .cache_bytes = {64, l2, 64}};
      problem.cpu.streams_slowly = false;
      const auto kernel =
          prepare_kernel(plan_kernel(slim, k == 1 ? spmv_primitive() : spmm_primitive(), {*matrix},
                                     problem, Team(2, Binding::none)),
                         shared_compiler());
      REQUIRE(has(kernel->detail(), "stream=on"));
      const Doubles x = small_integers(40 * k);
      Buffer<double> y(1 + 6000 * k, NAN);
      (*kernel)({std::vector<const void*>{x.data()}, y.data() + 1});
      CHECK(Doubles(y.begin() + 1, y.end()) == entries.times(x, k));
    }
  }
}

TEST_CASE("MTTKRP applies in every format and mode, with a row for every index") {
  const DrawnEntries entries({9, 700, 13}, 400);
  std::vector<Doubles> factors;
  for (const Index size : entries.shape) factors.push_back(small_integers(size * 3));
  const std::vector<ConstArray> views(factors.begin(), factors.end());
  for (const KernelChoice& kernel : own_kernels(SparseKind::tensor)) {
    INFO(kernel.variant->name);
    const PreparedMttkrp tensor =
        prepare_mttkrp(entries.tensor(), for_test(std::string(kernel.variant->name), 3));
    for (const std::size_t mode : {2U, 0U, 1U}) {
      Doubles product(factors[mode].size(), NAN);
      tensor.apply(views, mode, product);
      CHECK(product == entries.mttkrp(factors, mode, 3));
    }
  }
  const Doubles right = entries.mttkrp(factors, 1, 3);
  mttkrp(entries.tensor(), views, 1, factors[1]);
  CHECK(factors[1] == right);
}

TEST_CASE("cp finds a tensor of rank 1, and leaves the rows of empty slices 0") {
  if (!has_openblas()) return;
  // The outer product of (3, 0, 4), (1, 0) and (5, 12).
  const Tensor tensor(std::vector{0, 0, 0, 0, 0, 1, 2, 0, 0, 2, 0, 1}, Doubles{15, 36, 20, 48},
                      {3, 2, 2});
  const Doubles ones(3, 1);
  const CpModel model = cp(tensor, {.rank = 1,
                                    .tolerance = 1e-4,
                                    .init = {ones, {ones.data(), 2}, {ones.data(), 2}},
                                    .compiler = test_compiler("-O0")});
  CHECK((model.iterations == 2 && model.fit > 1 - 1e-7));
  CHECK(std::abs(model.weights.at(0) - 65) < 1e-12);
  const std::vector<Doubles> right{{0.6, 0, 0.8}, {1, 0}, {5.0 / 13, 12.0 / 13}};
  for (std::size_t mode = 0; mode < 3; ++mode) {
    for (std::size_t i = 0; i < right[mode].size(); ++i)
      CHECK(std::abs(model.factors.at(mode).at(i) - right[mode][i]) < 1e-14);
  }
}

TEST_CASE("a loaded tensor gives back its sorted entries, and the notes on its file") {
  const Sandbox box;
  box.write("a.tns", "2 1 9007199254740993\n1 2 4\n1 2 1\n");
  const Tensor tensor = load(box.path("a.tns"));
  std::vector<std::int64_t> coords(4);
  std::vector<std::int64_t> values(2);
  tensor.copy_to(coords, values);
  CHECK((tensor.dtype() == Dtype::i64 && coords == std::vector<std::int64_t>{0, 1, 1, 0}));
  CHECK(values == std::vector<std::int64_t>{5, 9007199254740993});
  CHECK(has(tensor.notes().back(), "1 duplicate entry"));
  CHECK_THROWS_AS(load(box.path("none.tns")), InputError);
}

TEST_CASE("arrays that do not fit are refused by name") {
  const Doubles two{1, 2};
  const auto coords_error = [&](const std::vector<int>& coords) {
    return error_of([&] { Tensor(coords, two, {3, 3}); });
  };
  CHECK(has(coords_error({0, 0, 1, 3}), "entry 1 has the index 3 in mode 1, whose size is 3"));
  CHECK(has(coords_error({0, 0, -1, 2}), "the index -1 in mode 0"));
  CHECK(has(coords_error({0, 0, 1}), "coords has 3 elements, but must have 4"));
  for (const auto& offsets : {std::vector{1, 2, 3}, {0, 3, 2}, {0, 1, 1}, {0, -1, 2}}) {
    CHECK(has(error_of([&] {
                Tensor::from_csr(2, 2, offsets, std::vector{0, 1}, two);
              }),
              "the row offsets must start at 0"));
  }
  const Tensor square(std::vector{0, 0, 1, 1}, two, {2, 2});
  CHECK(has(error_of([&] { prepare(square, for_test("csf")); }), "is not one of auto, csr, rows"));
  const PreparedMatrix a = prepare(square, for_test("csr"));
  Doubles y(2);
  CHECK(has(error_of([&] { a.apply(Doubles(3), y); }), "x has 3 elements, but must have 2"));
  CHECK(has(error_of([&] { a.apply(std::vector<float>(2), y); }), "type f32, but must have f64"));
  CHECK(has(error_of([&] { a.apply(y, y); }), "the output overlaps x"));
}

TEST_CASE("prepare refuses a kernel that is wrong") {
  const Sandbox box;
  box.write("cxx",
            "#!/bin/sh\nfor word; do case $word in *.cpp) sed -i 's/head += /head -= /' "
            "\"$word\";; esac; done\nexec " +
                test_compiler().path + " \"$@\"\n");
  std::filesystem::permissions(box.path("cxx"), std::filesystem::perms::owner_all);
  PrepareOptions options = for_test("rows");
  options.compiler = {box.path("cxx"), "-O0", false};
  CHECK(has(error_of([&] {
              prepare(DrawnEntries({9, 9}, 30).tensor(), options);
            }),
            "the kernel rows gave a wrong result"));
}

TEST_CASE("threads prepare and apply side by side, and share a prepared matrix") {
  const DrawnEntries entries({500, 90}, 4000);
  const Doubles x = small_integers(90);
  const Doubles right = entries.times(x);
  // Its kernel has two phases, and scratch space.
  const PreparedMatrix shared = prepare(entries.tensor(), for_test("merge"));
  std::atomic<int> right_results = 0;
  const auto use = [&](const PreparedMatrix& a) {
    for (int i = 0; i < 50; ++i) right_results += product_of(a, x) == right ? 1 : 0;
  };
  {
    std::vector<std::jthread> threads;
    for (const char* format : {"slim", "slim", "csc"}) {
      threads.emplace_back([&, format] {
        use(prepare(entries.tensor(), for_test(format, 1, 2)));
        use(shared);
      });
    }
  }
  CHECK(right_results == 300);
  // OpenMP grants a nested region only one thread.
#pragma omp parallel num_threads(2)
  use(shared);
  CHECK(right_results == 400);
}

TEST_CASE("the caller's affinity, floating-point mode and OpenMP settings stay as they were") {
  const FloatModeGuard restore;
  const Workers workers(5);
  const CpuList allowed = thread_affinity();
  const DrawnEntries entries({50, 50}, 400);
  set_thread_affinity({allowed.back()});
  std::fesetround(FE_UPWARD);
  const PreparedMatrix a = prepare(entries.tensor(), for_test("auto"));
  const Doubles y = product_of(a, Doubles(50, 1));
  CHECK((std::fegetround() == FE_UPWARD && omp_get_max_threads() == 5));
  CHECK(thread_affinity() == CpuList{allowed.back()});
  set_thread_affinity(allowed);
  CHECK(y == entries.times(Doubles(50, 1)));
}

TEST_CASE("an exception from poll stops a decomposition that would not end") {
  if (!has_openblas()) return;
  const auto stop = [polls = 0]() mutable {
    if (++polls == 10) throw std::logic_error("stop");
  };
  CHECK_THROWS_AS(
      cp(DrawnEntries({20, 20, 20}, 999).tensor(),
         {.rank = 2, .iterations = INT32_MAX, .compiler = test_compiler("-O0"), .poll = stop}),
      std::logic_error);
}

TEST_CASE("ttmc, tucker and cp_apr take a tensor of rank 1") {
  if (!has_openblas()) return;
  const std::vector<std::int64_t> coords{0, 0, 0, 1, 1, 0, 1, 1};
  const Doubles values{3, 4, 6, 8};
  const Tensor tensor(coords, values, {2, 2});
  const Doubles factor{1, 0, 2, 0, 1, 3};
  Doubles product(6);
  ttmc(tensor, {Doubles(), factor}, 0, product);
  CHECK(product == Doubles{3, 4, 18, 6, 8, 36});

  const TuckerModel model = tucker(tensor, {.ranks = {1, 5}, .format = "reference"});
  CHECK(model.ranks == std::vector<std::uint64_t>{1, 2});
  CHECK(std::abs(std::abs(model.core[0]) - std::sqrt(125.0)) < 1e-12);
  const CpModel counts = cp_apr(tensor, {.rank = 1, .format = "reference"});
  CHECK(std::abs(counts.weights[0] - 21) < 1e-12);
  CHECK(std::abs(counts.factors[1][0] - 3.0 / 7) < 1e-12);
}

}  // namespace spbench::test
