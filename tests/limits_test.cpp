// The passes behind limit_ms and gather_limit_ms must do all the work that they stand for.
#include <algorithm>
#include <iterator>

#include "base/json_value.hpp"
#include "bench/limits/passes.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

TEST_CASE("every style of pass writes all of the result and nothing that it reads") {
  std::optional<Module> module;
  const LoadModule compiled = [&](const std::string& source) {
    return &module.emplace(shared_compiler().compile(source));
  };
  const LoadModule linked_in = [](const std::string& /*source*/) { return nullptr; };
  // The larger result is cut into chunks, which the threads take from each other.
  for (const Index lines : {5U, 40001U}) {
    Bytes read(3 * cache_line_bytes);
    Bytes written(lines * cache_line_bytes);
    const std::span input(read.as<unsigned char>(), read.size());
    const std::span output(written.as<unsigned char>(), written.size());
    std::ranges::fill(input, 7);
    const Traffic traffic{{std::as_bytes(input)}, {std::as_bytes(output)}};
    const Team team(3, Binding::none);
    for (const LoadModule& load : {compiled, linked_in}) {
      const std::vector<TimeCalls> passes = cpu_passes(traffic, {.threads = 3}, load);
      CHECK(passes.size() == 6);
      for (const TimeCalls& pass : passes) {
        for (int call = 0; call < 2; ++call) {
          std::ranges::fill(output, 7);
          pass(1);
          CHECK(std::ranges::find(output, 7) - output.begin() == std::ssize(output));
        }
      }
    }
    CHECK(std::ranges::count(input, 7) == std::ssize(input));
  }
}

TEST_CASE("a built-in kernel keeps its limit when the user's flags break the compiled pass") {
  const Outcome outcome =
      Sandbox().run("t.tns --variant reference --threads 1 --emit json --cxxflags=-std=c++11");
  const Json record = Json::parse(outcome.out)["results"].at(0);
  CHECK(record["status"] == "ok");
  CHECK(record["limit_ms"] > 0);
  CHECK(record["gather_limit_ms"].is_null());
}

TEST_CASE("only the products with a dense operand have a gather limit") {
  const Sandbox box;
  for (const std::string op : {"spmv", "spmm", "mul", "mttkrp"}) {
    const Outcome outcome = box.run("t.tns --variant reference --threads 1 --emit json --op " + op);
    const Json record = Json::parse(outcome.out)["results"].at(0);
    CHECK(record["limit_ms"] > 0);
    CHECK(record["gather_limit_ms"].is_number() == op.starts_with("spm"));
  }
}

}  // namespace spbench::test
