// The last format takes the matrix's place in memory.
#include <fmt/format.h>

#include <numeric>

#include "base/json_value.hpp"
#include "bench/check/check.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

/// 12 bytes an entry, in the source and in every format, and so 18 MB.
void write_large_matrix(const Sandbox& box) {
  REQUIRE(box.shell("spbench gen --dims 3000,70000 --nnz 1500000 -o a.tns").code == 0);
}

Json results_within(const Sandbox& box, const std::string& limit, const std::string& arguments) {
  const Outcome outcome =
      box.run(fmt::format("a.tns --emit json --memory-limit {} {}", limit, arguments));
  INFO(outcome.err);
  return Json::parse(outcome.out)["results"];
}

}  // namespace

TEST_CASE("pieces are released only once the range holds all of them") {
  std::vector<Index> numbers(3 * piece_size + 5);
  std::iota(numbers.begin(), numbers.end(), 0);
  IndexArray array = pack_indices(numbers);
  const Index whole = array.bytes();
  array.release({1, 2 * piece_size - 1});
  CHECK(array.bytes() == whole);
  array.release({1, 2 * piece_size});
  CHECK(array.bytes() == whole - 2 * piece_size);
  CHECK(array[piece_size - 1] == piece_size - 1);
  CHECK(array[2 * piece_size] == 2 * piece_size);
  CHECK_THROWS_AS(array[piece_size], std::logic_error);
  array.release_all();
  CHECK(array.bytes() == 0);
  CHECK(array.size() == numbers.size());
}

TEST_CASE("a kept reference still finds a wrong element when the entries are gone") {
  Matrix matrix = matrix_of("1 1 2\n1 2 3\n2 2 0.5\n");
  Bytes operand(2 * sizeof(double));
  std::fill_n(operand.as<double>(), 2, 4);
  const Problem problem;
  Reference reference = spmv_reference(matrix, problem, operand);
  reference.keep();
  operand = {};
  matrix.release_entries();
  Bytes result(2 * sizeof(double));
  result.as<double>()[0] = 20;
  result.as<double>()[1] = 2;
  CHECK_FALSE(check_result(reference, {result, {2}}).fault);
  result.as<double>()[1] = 2.001;
  CHECK(check_result(reference, {result, {2}}).fault == "stored row 2 is 2.001, but should be 2");
}

TEST_CASE("the last format runs on every thread count where it and the source do not both fit") {
  const Sandbox box;
  write_large_matrix(box);
  for (const std::string variant : {"slim", "merge", "segmented"}) {
    const std::string cases = fmt::format("--threads 1,3 --variant {}", variant);
    const Json roomy = results_within(box, "4G", cases);
    const Json tight = results_within(box, "33M", cases);
    for (std::size_t i = 0; i < 2; ++i) {
      INFO(tight[i].dump());
      CHECK(tight[i]["status"] == "ok");
      CHECK(std::abs(tight[i]["checksum"].get<double>() - roomy[i]["checksum"].get<double>()) <
            1e-9);
    }
    CHECK(has(tight[0]["detail"], "packed=t3"));
    CHECK_FALSE(has(roomy[0].dump(), "packed="));
  }
}

TEST_CASE("an earlier format that does not fit beside the source is skipped with its bytes") {
  const Sandbox box;
  write_large_matrix(box);
  const Json records = results_within(box, "33M", "--threads 1,2 --variant rows,slim");
  REQUIRE(records.size() == 4);
  for (const Json& record : records) {
    CHECK((record["variant"] == "slim" ? record["status"] == "ok"
                                       : has(record["reason"], "the case needs 3")));
  }
}

}  // namespace spbench::test
