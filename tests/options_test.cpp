// What follows from the one declaration of the options and the operations.
#include <set>

#include "bench/plan/run_options.hpp"
#include "bench/run/messages.hpp"
#include "bench/run/rounds.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"

namespace spbench::test {

TEST_CASE("every option reaches the worker process unchanged") {
  const SpeltOptions given{{"tns", "caf\xe9,1.tns"},
                           {"tns", "-"},
                           {"modes", "2"},
                           {"col-modes", "each"},
                           {"transpose-a", "1"},
                           {"compact", "never"},
                           {"values", "ones"},
                           {"duplicates", "last"},
                           {"dialect", "mtx"},
                           {"base", "0"},
                           {"dims", "9223372036854775807"},
                           {"seed", "18446744073709551615"},
                           {"memory-limit", "1234567"},
                           {"op", "gcn"},
                           {"format", "ell"},
                           {"variant", "all"},
                           {"threads", "3"},
                           {"k", "5"},
                           {"dtype", "c64"},
                           {"reorder", "rcm"},
                           {"device", "cuda"},
                           {"index", "64"},
                           {"layout", "col"},
                           {"transpose-b", "1"},
                           {"broadcast", "col"},
                           {"vertices", "9"},
                           {"levels", "ds"},
                           {"padding-limit", "inf"},
                           {"fill", "h"},
                           {"x", "x.txt"},
                           {"bind", "none"},
                           {"min-time", "0.30000000000000004"},
                           {"samples", "2"},
                           {"warmup", "0"},
                           {"rounds", "4"},
                           {"cold", "1"},
                           {"timeout", "1e-05"},
                           {"cxx", "my c++"},
                           {"cxxflags", "-O1 '-DA=b c'"},
                           {"no-cache", "0"},
                           {"plugin", "=mine.cpp"},
                           {"plugin", "b=x=y.c"},
                           {"plugin-flags", "-lm"},
                           {"mpi", "1"},
                           {"baseline", "mkl"},
                           {"write-result", "-"}};
  const Briefing sent{spell_options(parse_options(given))};
  CHECK(decode<Briefing>(encode(sent)).front() == given);
  CHECK(spell_options({}).empty());
}

TEST_CASE("a record crosses between processes whole, and a cut message is refused") {
  Record record;
  record.name = "caf\xe9";
  record.error = unbounded;
  record.compile_cached = false;
  record.samples_ms = {0.1, 3};
  record.column_dims = {UINT64_MAX};
  const std::string bytes = encode(Event{.kind = Event::Kind::case_end, .records = {record}});
  const Record arrived = decode<Event>(bytes).records.at(0);
  CHECK(arrived.name == record.name);
  CHECK(arrived.error == unbounded);
  CHECK(arrived.compile_cached == false);
  CHECK_FALSE(arrived.checksum);
  CHECK(arrived.samples_ms == record.samples_ms);
  CHECK(arrived.column_dims == record.column_dims);
  CHECK(has(error_of([&] { decode<Event>(bytes.substr(0, 40)); }), "damaged"));
}

TEST_CASE("plugins run last in one round, and are shuffled with the rest in several") {
  struct Unloadable : Plugin {
    LoadedPlugin load(const std::vector<std::string>&, const Compiler&) override { return {}; }
  };
  const Variant mine{.name = "mine", .plugin = std::make_shared<Unloadable>()};
  std::vector<Case> cases(4, {nullptr, find_variant("rows"), {}});
  cases[0].kernel.variant = &mine;
  MeasureOptions options;
  CHECK(round_order(cases, 0, options).back() == 0);
  options.rounds = 40;
  std::set<std::ptrdiff_t> turns;
  for (int round = 0; round < options.rounds; ++round) {
    const std::vector<std::size_t> order = round_order(cases, round, options);
    turns.insert(std::ranges::find(order, 0) - order.begin());
  }
  CHECK(turns.size() == cases.size());
}

TEST_CASE("every operation of one kernel is right with each of its entries") {
  const Matrix matrix = random_matrix(
      30, 40, [](Random& r, Index) { return r.below(9); }, small_count);
  const Compiler compiler(test_compiler("-O0"));
  for (const Operation* op : all_operations()) {
    INFO(op->name);
    CHECK(&find_operation(op->id) == op);
    // A rank without a row, and a machine without a compiler, both rely on this one.
    CHECK(op->is_done_by(*find_variant("reference", cpu_kernels(op->kind())).variant));
    for (const KernelChoice& kernel : own_kernels()) {
      if (op->is_algorithm() || !op->is_done_by(*kernel.variant)) continue;
      Case which = case_of(kernel, Dtype::f64, op->has_width() ? 3 : 1, 2);
      which.op = op;
      run_on(matrix, which, compiler);
    }
  }
}

}  // namespace spbench::test
