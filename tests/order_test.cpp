#include <fmt/format.h>

#include <numeric>
#include <set>

#include "base/json_value.hpp"
#include "data/order/orderings.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

using Pairs = std::vector<std::pair<Index, Index>>;

const Pairs six_by_six{{2, 1}, {3, 1}, {3, 2}, {5, 1}, {6, 1}, {6, 2}, {6, 3}};
const std::vector every_method{Reorder::amd, Reorder::rcm, Reorder::degree};

std::string pattern_file(Index size, Pairs pairs, bool with_diagonal = false) {
  for (Index i = 1; with_diagonal && i <= size; ++i) pairs.emplace_back(i, i);
  std::string text = fmt::format("%%MatrixMarket matrix coordinate pattern general\n{0} {0} {1}\n",
                                 size, pairs.size());
  for (const auto& [row, column] : pairs) text += fmt::format("{} {}\n", row, column);
  return text;
}

Pairs random_pairs(Index size, Index count) {
  Random random(size + count);
  std::set<std::pair<Index, Index>> pairs;
  while (pairs.size() < count) {
    const Index row = 1 + random.below(size);
    pairs.emplace(row, 1 + random.below(size));
  }
  return {pairs.begin(), pairs.end()};
}

/// The bandwidth, and the fill by eliminating one vertex after another.
std::pair<Index, Index> eliminate(const Pairs& pairs, std::span<const Index> permutation) {
  std::vector<Index> place(permutation.size());
  for (Index i = 0; i < place.size(); ++i) place[permutation[i]] = i;
  std::vector<std::set<Index>> later(place.size());
  Index bandwidth = 0;
  for (const auto& [row, column] : pairs) {
    const auto [low, high] = std::minmax(place[row - 1], place[column - 1]);
    if (low < high) later[low].insert(high);
    bandwidth = std::max(bandwidth, high - low);
  }
  Index fill = 0;
  for (const std::set<Index>& clique : later) {
    fill += 1 + clique.size();
    for (const Index one : clique) later[one].insert(clique.upper_bound(one), clique.end());
  }
  return {bandwidth, fill};
}

order::Ordering ordering_of(const std::string& file, const order::OrderOptions& options = {}) {
  return order::find_orderings(matrix_of(file), options).front();
}

}  // namespace

TEST_CASE("every method takes the known pattern's fill from 16 to 13, with or without a diagonal") {
  for (const Reorder method : every_method) {
    const auto full = ordering_of(pattern_file(6, six_by_six, true), {.methods = {method}});
    CHECK(full.fill_before == 16);
    CHECK(full.fill_after == 13);
    const auto bare = ordering_of(pattern_file(6, six_by_six), {.methods = {method}});
    CHECK(bare.permutation == full.permutation);
    CHECK(bare.fill_after == 13);
  }
}

TEST_CASE("the fill and the bandwidth are those that elimination gives") {
  for (const auto& [size, count] : Pairs{{1, 1}, {9, 0}, {30, 20}, {40, 90}, {25, 400}}) {
    const Pairs pairs = random_pairs(size, count);
    std::vector<Index> as_given(size);
    std::iota(as_given.begin(), as_given.end(), 0);
    for (const auto& found :
         order::find_orderings(matrix_of(pattern_file(size, pairs)), {.methods = every_method})) {
      REQUIRE(std::ranges::is_permutation(found.permutation, as_given));
      CHECK(std::pair(found.bandwidth_before, found.fill_before) == eliminate(pairs, as_given));
      CHECK(std::pair(found.bandwidth_after, found.fill_after) ==
            eliminate(pairs, found.permutation));
    }
  }
}

TEST_CASE("each method finds the order that it is known for") {
  Pairs path;
  Pairs star;
  for (Index i = 1; i < 31; ++i) {
    path.emplace_back(i * 12 % 31 + 1, (i - 1) * 12 % 31 + 1);
    star.emplace_back(1, i + 1);
  }
  CHECK(ordering_of(pattern_file(31, path), {.methods = {Reorder::rcm}}).bandwidth_after == 1);
  const auto amd = ordering_of(pattern_file(31, star));
  CHECK(amd.fill_before == 31 * 32 / 2);
  CHECK(amd.fill_after == 61);
  CHECK(ordering_of(pattern_file(31, star), {.methods = {Reorder::degree}}).permutation.back() ==
        0);
}

TEST_CASE("the lower triangle alone can make the pattern") {
  Pairs pairs = six_by_six;
  pairs.emplace_back(1, 4);
  const std::string file = pattern_file(6, pairs);
  CHECK(ordering_of(file, {.triangle = order::Triangle::lower}).fill_before == 16);
  CHECK(ordering_of(file).fill_before == 21);
}

TEST_CASE("a batch gets what each of its matrices gets alone, on any number of threads") {
  const std::vector<Pairs> slices{random_pairs(12, 30), {}, random_pairs(12, 9), {{12, 12}}};
  std::string file;
  for (Index i = 0; i < slices.size(); ++i) {
    for (const auto& [row, column] : slices[i])
      file += fmt::format("{} {} {} 1\n", i + 1, row, column);
  }
  for (const int threads : {1, 3}) {
    const auto batch =
        order::find_orderings(matrix_of(file), {.is_batch = true, .threads = threads});
    REQUIRE(batch.size() == slices.size());
    for (Index i = 0; i < slices.size(); ++i) {
      const auto alone = ordering_of(pattern_file(12, slices[i]));
      CHECK(batch[i].permutation == alone.permutation);
      CHECK(batch[i].fill_after == alone.fill_after);
    }
  }
}

TEST_CASE("a huge matrix is ordered without its empty indices, which still count in the fill") {
  constexpr Index size = 1'000'000'000'000;
  const auto found = ordering_of(pattern_file(size, {{1, 7}, {size, 1}}));
  CHECK(std::ranges::is_permutation(found.permutation, std::vector<Index>{0, 6, size - 1}));
  CHECK(found.bandwidth_before == size - 1);
  CHECK(found.fill_before == size + 3);
  CHECK(found.fill_after == size + 2);
}

TEST_CASE("order prints a permutation from 1, and says why it cannot") {
  const Sandbox box;
  box.write("a.mtx", pattern_file(6, six_by_six));
  const Json found = Json::parse(box.shell("spbench order a.mtx --method degree --emit json").out);
  CHECK(found["orderings"][0]["permutation"] == Json{4, 5, 2, 3, 6, 1});
  CHECK(has(box.shell("spbench order a.mtx").out, "amd"));
  box.write("stack.tns", "1 1 2 1\n2 2 1 1\n");
  for (const auto& [arguments, cause] : {std::pair{"t.tns", "needs a square matrix"},
                                         {"stack.tns", "--batch orders each slice"},
                                         {"t.tns --batch", "are 2 x 3"},
                                         {"a.mtx --batch", "a tensor of 3 modes"}}) {
    const Outcome outcome = box.shell(std::string("spbench order ") + arguments);
    CHECK(outcome.code == 2);
    CHECK(has(outcome.err, cause));
  }
}

TEST_CASE("every kernel is right on a reordered matrix") {
  const Matrix square = random_matrix(
      60, 60, [](Random& r, Index) { return r.below(6); }, small_count);
  for (const KernelChoice& kernel : own_kernels()) {
    Case which = case_of(kernel, Dtype::f64, 1, 2);
    const double checksum = *run_on(square, which, shared_compiler(), Fill::ramp).record.checksum;
    which.reorder = Reorder::rcm;
    const Record record = run_on(square, which, shared_compiler(), Fill::ramp).record;
    CHECK(record.checksum == checksum);
    CHECK(record.reorder_ms > 0);
  }
}

TEST_CASE("a reordered result comes back in the original coordinates") {
  const Sandbox box;
  box.write("a.mtx", pattern_file(40, random_pairs(40, 150)));
  box.write("thin.mtx", pattern_file(900, random_pairs(900, 30)));
  box.write("c.mtx",
            "%%MatrixMarket matrix coordinate complex general\n3 3 4\n1 1 1 2\n1 3 0 -1\n"
            "1 2 4 4\n3 2 3 0\n");
  box.write("x", "5\n-2\n3\n");
  const auto result = [&](const std::string& arguments, const char* method) {
    const Outcome outcome = box.run(fmt::format(
        "{} --reorder {} --variant reference -o /dev/null --write-result -", arguments, method));
    CHECK(outcome.code == 0);
    return outcome.out;
  };
  for (const char* arguments :
       {"a.mtx --fill d", "a.mtx --fill d --k 2 --layout col", "a.mtx --op mul --fill d",
        "thin.mtx --dtype i32", "thin.mtx --broadcast col", "c.mtx --x x --transpose-a"}) {
    INFO(arguments);
    for (const char* method : {"amd", "rcm", "degree"})
      CHECK(result(arguments, method) == result(arguments, "none"));
  }
  for (const char* arguments : {"t.tns --x x", "t.tns --col-modes 1,2 --dtype i64 --values ones"})
    CHECK(result(arguments, "degree") == result(arguments, "none"));
}

TEST_CASE("only degree reorders a rectangular matrix, and the table gives its gain") {
  const Sandbox box;
  const std::string sweep = "t.tns --variant reference --reorder none,amd,degree --emit ";
  const Json results = Json::parse(box.run(sweep + "json").out)["results"];
  REQUIRE(results.size() == 3);
  CHECK(results[0]["reorder_ms"].is_null());
  CHECK(has(results[1]["reason"], "amd needs a square matrix"));
  CHECK(results[2]["name"] == "t/spmv/csr/reference/t1/reorder=degree");
  CHECK(results[2]["status"] == "ok");
  CHECK(has(box.run(sweep + "table").out, "gain"));
}

}  // namespace spbench::test
