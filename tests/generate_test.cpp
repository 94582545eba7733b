#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "data/generate/fills.hpp"
#include "data/generate/frostt_model.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

using Point = std::vector<Index>;
using Points = std::vector<std::pair<Point, double>>;

Points points_of(const EntryView& view, Index piece = 1000) {
  Points points;
  Entries entries;
  const auto add = [&](Range range) {
    view.read(range, entries);
    for (Index i = 0; i < entries.size(); ++i) {
      points.emplace_back(Point(), entries.values[i]);
      for (const auto& mode : entries.coordinates) points.back().first.push_back(mode[i]);
    }
  };
  for_each_batch({0, view.count}, add, piece);
  return points;
}

/// Sorted, distinct, inside the shape, ending in its corner, and the same in pieces of any size.
Points checked_points(const EntryView& view) {
  Points points = points_of(view);
  CHECK(std::ranges::adjacent_find(points, std::greater_equal(), &Points::value_type::first) ==
        points.end());
  CHECK(std::ranges::all_of(points, [&](const auto& point) {
    return std::ranges::equal(point.first, view.sizes, std::less());
  }));
  CHECK(std::ranges::equal(points.back().first, view.sizes,
                           [](Index i, Index size) { return i + 1 == size; }));
  CHECK((points == points_of(view, 37)));
  return points;
}

Points filled(const Point& sizes, TensorFill fill, std::optional<Index> count = {},
              Index seed = 1) {
  return checked_points(filled_tensor(sizes, fill, count, seed));
}

std::map<Point, Index> entries_by(const Points& points, const std::vector<std::size_t>& modes) {
  std::map<Point, Index> counts;
  for (const auto& [point, value] : points) {
    Point key;
    for (const std::size_t mode : modes) key.push_back(point[mode]);
    ++counts[key];
  }
  return counts;
}

}  // namespace

TEST_CASE("u, d and r are full, and r is d shuffled") {
  const Points ones = filled({3, 4, 5}, TensorFill::ones);
  CHECK(std::ranges::count(ones, 1.0, &Points::value_type::second) == 60);
  for (const std::optional<Index> count : {std::optional<Index>(), std::optional<Index>(41)}) {
    const Points dense = filled({3, 4, 5}, TensorFill::dense, count);
    Points shuffled = points_of(filled_tensor({3, 4, 5}, TensorFill::shuffled, count, 1));
    CHECK(dense.size() == count.value_or(60));
    CHECK(shuffled != dense);
    std::ranges::sort(shuffled);
    CHECK(shuffled == dense);
    CHECK(dense != filled({3, 4, 5}, TensorFill::dense, count, 2));
  }
}

TEST_CASE("s and h take their share of every level") {
  const Points sparse = filled({100, 200, 30}, TensorFill::sparse);
  CHECK(entries_by(sparse, {0}).size() == 7);
  CHECK(entries_by(sparse, {0, 1}).size() == 7 * 14);
  CHECK(std::ranges::all_of(entries_by(sparse, {0, 1}),
                            [](const auto& row) { return row.second == 3; }));
  CHECK(entries_by(sparse, {1}).size() > 14);
  CHECK(filled({1000, 2001}, TensorFill::hypersparse).size() == 5 * 11);
}

TEST_CASE("--nnz is exact, from one entry to all, in any shape") {
  for (const TensorFill fill : {TensorFill::dense, TensorFill::sparse}) {
    for (const Index count : {1U, 2U, 100U, 629U, 630U})
      CHECK(filled({7, 1, 9, 10}, fill, count).size() == count);
    CHECK(filled(Point(4, INT64_MAX), fill, 300).size() == 300);
  }
  // Uniform positions give rows of Poisson length, whose variance is their mean.
  double squares = 0;
  for (const auto& [row, length] :
       entries_by(filled({1000, 100000}, TensorFill::dense, 20000), {0})) {
    squares += (static_cast<double>(length) - 20) * (static_cast<double>(length) - 20);
  }
  CHECK(std::abs(squares / 1000 - 20) < 3);
}

TEST_CASE("v and l fill 1% of the columns and of the rows") {
  const Points columns = filled({30, 450}, TensorFill::columns);
  CHECK(columns.size() == 30 * 5);
  CHECK(entries_by(columns, {1}).size() == 5);
  const Points rows = filled({300, 45}, TensorFill::rows);
  CHECK(rows.size() == 3 * 45);
  CHECK(entries_by(rows, {0}).size() == 3);
}

TEST_CASE("f and b are symmetric on five diagonals") {
  for (const auto& [fill, side] : {std::pair{TensorFill::mesh, 1}, {TensorFill::blocks, 4}}) {
    for (const Index size : {1U, 3U, 14U, 24U, 45U}) {
      const Points points = filled({size, size}, fill);
      const std::map<Point, double> values(points.begin(), points.end());
      Index misplaced = 0;
      for (Index cell = 0; cell < size * size; ++cell) {
        const Point at{cell / size, cell % size};
        const int gap = std::abs(static_cast<int>(at[0]) / side - static_cast<int>(at[1]) / side);
        const bool is_right = gap <= 1 || gap == 3 ? values.at(at) == values.at({at[1], at[0]})
                                                   : !values.contains(at);
        misplaced += is_right ? 0 : 1;
      }
      CHECK(misplaced == 0);
    }
  }
}

TEST_CASE("every FROSTT tensor has a model of its shape") {
  CHECK(catalogue().size() == 27);
  for (const CatalogueEntry& tensor : catalogue()) {
    INFO(tensor.name);
    CHECK(&find_in_catalogue(tensor.name) == &tensor);
    const EntryView view = model_of(tensor, std::min<Index>(modelled_count(tensor), 1500), 1);
    CHECK((tensor.dims.empty() || view.sizes == tensor.dims));
    CHECK(checked_points(view).size() == view.count);
  }
  const Points uber = points_of(model_of(find_in_catalogue("uber"), 47000, 1));
  CHECK(std::abs(static_cast<double>(entries_by(uber, {0, 1, 2}).size()) - 10000) < 500);
  CHECK(entries_by(points_of(model_of(find_in_catalogue("nips"), 9000, 1)), {0, 1, 2}).size() ==
        9000);
  CHECK(find_in_catalogue("darpa").name == "1998darpa");
  CHECK(find_in_catalogue("crime").name == "chicago-crime-comm");
  CHECK(find_in_catalogue("nell2").name == "nell-2");
  CHECK(find_in_catalogue("vast").name == "vast-2015-mc1-5d");
}

TEST_CASE("a model with a power law has its mean row, many short ones and a few very long ones") {
  const EntryView view = model_of(find_in_catalogue("lbnl"), 53000, 1);
  CHECK(points_of(view, 777) == points_of(view, 53000));
  std::vector<Index> lengths;
  for (const auto& [row, count] : entries_by(checked_points(view), {0, 1, 2, 3}))
    lengths.push_back(count);
  std::ranges::sort(lengths);
  REQUIRE(lengths.size() == 1000);
  CHECK(lengths[500] < 15);
  CHECK(lengths.back() > 1000);
  CHECK(checked_points(model_of(find_in_catalogue("nell2"), 1, 1)).size() == 1);
}

TEST_CASE("a matrix product's tensor has the shape and the cyclic symmetry that FROSTT describes") {
  CHECK(model_of(find_in_catalogue("matmul_4-3-2"), 24, 1).sizes == std::vector<Index>{8, 6, 12});
  const Points points = points_of(model_of(find_in_catalogue("matmul_3"), 27, 1));
  for (auto point : points) {
    std::rotate(point.first.begin(), point.first.begin() + 1, point.first.end());
    CHECK(std::ranges::count(points, point) == 1);
  }
}

TEST_CASE("gen writes files that read back, alike on any number of threads") {
  const Sandbox box;
  CHECK(box.shell("spbench gen --like matmul_2-2-2").out ==
        "1 1 1 1\n1 2 3 1\n2 3 1 1\n2 4 3 1\n3 1 2 1\n3 2 4 1\n4 3 2 1\n4 4 4 1\n");
  const std::string model = "spbench gen --like nips --scale 0.01";
  CHECK(
      (box.shell("OMP_NUM_THREADS=1 " + model).out == box.shell("OMP_NUM_THREADS=3 " + model).out));
  CHECK(has(box.shell(model + " | spbench info - --emit json").out,
            R"("dims":"2482x2862x14036x17","nnz":31016)"));
  CHECK(
      has(box.shell("spbench gen --dims 200x300 --fill s -o s.mtx.gz && spbench info s.mtx.gz").out,
          "200x300"));
  for (const auto& [arguments, message] :
       std::map<std::string, std::string>{{"", "--dims"},
                                          {"--dims 0,3", "1 or more"},
                                          {"--dims 3,3 --nnz 10", "no room for 10"},
                                          {"--dims 3,4 --fill f", "square"},
                                          {"--dims 3,3,3 --fill v", "for a matrix"},
                                          {"--dims 3,3 --fill l --nnz 2", "no --nnz"},
                                          {"--like nope", "it has amazon-reviews"},
                                          {"--like nell", "could be nell-1 or nell-2"},
                                          {"--like nips --scale 0", "the scale must be above 0"},
                                          {"--dims 3,3,3 -o t.mtx", ".ttx"},
                                          {"--dims 9000000000,9000000000", "2^63"}}) {
    const Outcome outcome = box.shell("spbench gen " + arguments);
    INFO(outcome.err);
    CHECK(outcome.code == 2);
    CHECK(has(outcome.err, message));
  }
  CHECK(box.shell("spbench gen --dims 1000000,1000000,1000000 -o huge.tns").code == 4);
}

}  // namespace spbench::test
