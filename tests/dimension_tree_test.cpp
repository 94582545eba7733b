// What CP shares between its modes, and the dense products of its update.
#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "algorithms/block_product.hpp"
#include "base/hash.hpp"
#include "base/json_value.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::string hashed_lines(const std::vector<Index>& sizes, Index count) {
  std::string text;
  Index bits = 0;
  for (Index i = 0; i < count; ++i) {
    for (const Index size : sizes) text += fmt::format("{} ", 1 + scramble(++bits) % size);
    text += fmt::format("{}\n", 1 + i % 7);
  }
  return text;
}

Json cp_records(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome = box.run("--op cp --iterations 3 --emit json " + arguments);
  INFO(outcome.err);
  REQUIRE(outcome.code == 0);
  return Json::parse(outcome.out)["results"];
}

template <class T>
void check_block_product(Index rows, Index inner, Index columns) {
  const Index step = padded<T>(columns);
  const auto number = [](Index i) { return static_cast<T>(scramble(i) % 9) - 4; };
  std::vector<T> a(rows * inner);
  std::vector<T> b(inner * step);
  std::vector<T> c(round_up(rows, tile_rows) * step);
  for (Index i = 0; i < a.size(); ++i) a[i] = number(i);
  for (Index i = 0; i < b.size(); ++i) b[i] = number(~i);
  BlockProduct<T>{a.data(), inner, 1, b.data(), c.data(), rows, inner, columns}.compute();
  Index wrong = 0;
  for (Index i = 0; i < rows * columns; ++i) {
    T sum = 0;
    for (Index p = 0; p < inner; ++p) sum += a[i / columns * inner + p] * b[p * step + i % columns];
    wrong += sum == c[i / columns * step + i % columns] ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("a block product is exact for every width of its last tile") {
  for (Index columns = 1; columns <= 70; ++columns) {
    check_block_product<double>(1 + columns % 9, 5, columns);
    check_block_product<float>(7, 1 + columns % 4, columns);
  }
}

TEST_CASE("shared walks give every iteration the fit that separate ones do") {
  if (!has_openblas()) return;
  struct Setting {
    std::vector<Index> sizes;
    const char* options;
    const char* groups;
    double tolerance;
  };
  const Sandbox box;
  for (const auto& [sizes, options, groups, tolerance] : std::vector<Setting>{
           {{3, 500, 4}, "--rank 5 --threads 7", "modes3+1:", 1e-11},
           {{9, 8, 30, 20}, "--rank 41 --threads 2", "modes4+1:", 1e-9},
           {{2, 3, 2, 400, 300}, "--rank 3 --threads 3 --dtype f32", "modes5+1+2:", 1e-4}}) {
    box.write("x.tns", hashed_lines(sizes, 3000));
    const Json records = cp_records(
        box, fmt::format("x.tns --variant slim --slim-tune shared_walks:on,shared_walks:off {}",
                         options));
    INFO(records[0]["detail"]);
    CHECK((has(records[0]["detail"], groups) && !has(records[1]["detail"], "modes")));
    REQUIRE(records[0]["history"].size() == 3);
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(std::abs(records[0]["history"][i].get<double>() -
                     records[1]["history"][i].get<double>()) < tolerance);
    }
  }
}

TEST_CASE("modes share a walk where they have few tuples, and only in cp") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("few.tns", hashed_lines({7, 24, 5000}, 30000));
  box.write("many.tns", hashed_lines({300, 400, 500}, 30000));
  const std::string slim = " --rank 2 --variant slim --threads 1";
  CHECK(has(cp_records(box, "few.tns" + slim)[0]["detail"], "modes1+2:"));
  CHECK_FALSE(has(cp_records(box, "many.tns" + slim)[0]["detail"], "modes"));
  CHECK_FALSE(has(box.run("few.tns --op mttkrp" + slim).out, "modes1"));
}

TEST_CASE("--values log1p takes the logarithm of the summed counts, and refuses what has none") {
  const Sandbox box;
  box.write("counts.tns", "1 1 1\n1 1 2\n2 2 -0.5\n");
  const Json record =
      Json::parse(box.run("counts.tns --values log1p --variant reference --fill u --emit json")
                      .out)["results"][0];
  CHECK(std::abs(record["checksum"].get<double>() - std::log(2.0)) < 1e-15);
  box.write("low.tns", "1 1 -1\n");
  const Outcome refused = box.run("low.tns --values log1p");
  CHECK((refused.code == 2 && has(refused.err, "above -1")));
}

}  // namespace spbench::test
