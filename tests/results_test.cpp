#include "base/json_value.hpp"
#include "base/system/cache.hpp"
#include "base/timing/statistics.hpp"
#include "bench/plan/case_name.hpp"
#include "bench/plan/selection.hpp"
#include "bench/run/rounds.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "results/result_output.hpp"
#include "results/saved_results.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"

namespace spbench::test {
namespace {

using Names = std::vector<std::string>;

Record timed(const std::string& format, const std::string& variant, int threads, double ms) {
  Record record;
  record.tensor = "t";
  record.order = 3;
  record.dims = "90x80x7";
  record.nnz = 1200;
  record.rows = 1000;
  record.cols = 7;
  record.load_ms = 12.34;
  record.flatten_ms = 0.5;
  record.op = "spmv";
  record.dtype = "f64";
  record.format = format;
  record.variant = variant;
  record.threads = threads;
  record.pack_ms = variant == "rows" ? 10 : 110;
  record.assemble_ms = 1;
  record.compile_cached = threads > 1;
  record.compile_ms = threads > 1 ? 0.1 : 90;
  record.compute_ms = ms;
  record.compute_lo_ms = ms * 0.98;
  record.compute_hi_ms = ms * 1.02;
  return record;
}

Names case_names(const RunOptions& options, bool has_compiler = true) {
  Observer silent;
  Names names;
  for (const Case& which : expand_sweep(options, select_kernels(options, has_compiler, silent))) {
    names.push_back(identify("t", which, options).name);
  }
  return names;
}

}  // namespace

TEST_CASE("the table says who won, by how much and when it has paid") {
  Record winner = timed("slim", "slim", 2, 1);
  winner.detail = "values=u8";
  winner.limit_ms = 0.8;
  Record wrong = timed("coo", "segmented", 2, 0.1);
  wrong.status = Status::wrong;
  wrong.reason = "row 1";
  wrong.compute_ms.reset();
  CHECK(
      emitted("table", {timed("slim", "slim", 1, 2), timed("csr", "rows", 2, 4), wrong, winner}) ==
      R"(t: 90x80x7, 1,200 entries; loaded in 12.3 ms
Flattened to 1,000 rows by 7 columns in 0.500 ms
Most rows have only one entry. For longer rows, choose other columns with --col-modes.

spmv, f64; times in ms
  kernel         threads  pack  compile  assemble  compute  noise  GFLOP/s  GB/s  of peak  speed-up  detail
  slim                 1   110     90.0      1.00     2.00     2%
  csr/rows             2  10.0   cached      1.00     4.00     2%                              1.00
  coo/segmented        2   110   cached      1.00                                                    wrong: row 1
  slim                 2   110   cached      1.00     1.00     2%                     80%      4.00  values=u8

'pack' and 'assemble' are a case's set-up. 'compile' is paid once, and then cached.
'compute' is the median time of one call, give or take its noise.
'of peak' is the time of a pass that only moves the kernel's bytes, as a share of 'compute'.
'speed-up' is relative to the variant rows on the same number of threads.

Fastest: slim on 2 threads, 1.00 ms a call, with values=u8.
That is 4.00 times as fast as plain CSR on 2 threads.
Its set-up takes 100 ms longer, which is repaid after 34 calls.
)");
  CHECK(has(emitted("table", {timed("csr", "rows", 2, 1.01), winner}), "within the noise"));
  CHECK(has(emitted("table", {timed("csr", "rows", 2, 0.5), winner}),
            "Nothing here beats plain CSR"));
}

TEST_CASE("a user's text stays text in every form") {
  Record record = timed("csr", "rows", 1, 1);
  record.tensor = "=a,\"b\"|<i>\033\xff";
  record.checksum = -2.5;
  CHECK(has(emitted("csv", {record}), "\n,\"'=a,\"\"b\"\"|<i>\033\xff\",,3,"));
  CHECK(has(emitted("csv", {record}), ",-2.5,"));
  CHECK(has(emitted("markdown", {record}), R"(\|\<i\>\\x1b)"));
  CHECK_FALSE(has(emitted("table", {record}), "\033"));
  CHECK(Json::parse(emitted("jsonl", {record}))["tensor"] == "=a,\"b\"|<i>\033\xef\xbf\xbd");
}

TEST_CASE("the CSV columns are the JSON keys, and the manual explains each") {
  const Json document = Json::parse(emitted("json", {Record{}}));
  CHECK(document["schema"] == 1);
  CHECK(document["results"][0]["compute_ms"].is_null());
  const std::string manual = read_file(source_folder() / "docs" / "measuring.md");
  std::string keys;
  for (const auto& field : document["results"][0].items()) {
    keys += field.key() + ',';
    INFO(field.key());
    CHECK(has(manual, '`' + field.key() + '`'));
  }
  CHECK(keys == replace_all(emitted("csv", {}), "\n", ",samples_ms,"));
}

TEST_CASE("a result file is whole after each record, and the old one stays until the first") {
  const ScratchFolder folder;
  const std::string path = folder.path() / "out";
  write_file(path, "old");
  const std::string form = GENERATE(as<std::string>{}, "csv", "json", "jsonl");
  ResultOutput output(path, find_emit_form(form)->make({}));
  output.start({});
  CHECK(read_file(path) == "old");
  std::vector<Record> records;
  for (const int threads : {1, 2, 3}) {
    output.add(records.emplace_back(timed("csr", "rows", threads, 1)));
    CHECK(read_file(path) == emitted(form, records));
  }
  output.finish();
  CHECK(read_file(path) == emitted(form, records));
}

TEST_CASE("rounds are shuffled, and pooled into one record") {
  MeasureOptions options;
  const std::vector<Case> cases(8, {nullptr, find_variant("rows"), {}});
  CHECK(std::ranges::is_sorted(round_order(cases, 0, options)));
  options.rounds = 2;
  CHECK(round_order(cases, 0, options) != round_order(cases, 1, options));

  std::vector<Record> rounds{timed("csr", "rows", 1, 2), timed("csr", "rows", 1, 8),
                             timed("csr", "rows", 1, 4)};
  rounds[0].gflops = 6;
  rounds[0].pack_ms = 99;
  rounds[1].error = 0.5;
  for (Record& round : rounds) round.samples_ms.assign(2, round.compute_ms.value_or(0));
  const Record pooled = pool_rounds(rounds);
  CHECK(pooled.samples == 6U);
  CHECK(pooled.compute_ms == 4);
  CHECK(pooled.gflops == 3);
  CHECK(pooled.pack_ms == 10);
  CHECK(pooled.error == 0.5);
  rounds[2].status = Status::wrong;
  CHECK(pool_rounds(rounds).status == Status::wrong);
}

TEST_CASE("the pooled interval counts each round once") {
  // Each round has 100 samples, a thousandth of a millisecond apart.
  const auto pool = [](const std::vector<double>& fastest_samples) {
    std::vector<Record> rounds;
    for (const double fastest : fastest_samples) {
      Record& round = rounds.emplace_back(timed("csr", "rows", 1, fastest));
      round.samples_ms.clear();
      for (int i = 0; i < 100; ++i) round.samples_ms.push_back(fastest + i / 1000.0);
    }
    return pool_rounds(rounds);
  };
  const auto has_interval = [](const Record& record, double low, double high) {
    return std::abs(record.compute_lo_ms.value_or(0) - low) < 1e-9 &&
           std::abs(record.compute_hi_ms.value_or(0) - high) < 1e-9;
  };
  // The sign test takes the 40th of 100 samples from each end.
  CHECK(has_interval(pool({2}), 2.039, 2.060));
  CHECK(has_interval(pool({2, 9, 1}), 1.039, 9.060));
  CHECK(has_interval(pool({3, 1, 6, 2, 5, 4}), 1.0495, 6.0495));
  CHECK(has_interval(pool({1, 2, 3, 4, 5, 6, 7, 8, 90}), 2.0495, 8.0495));

  std::vector<Record> lopsided(9, timed("csr", "rows", 1, 5));
  for (Record& round : lopsided) {
    round.samples_ms = {5};
    round.compute_lo_ms = round.compute_hi_ms = std::nullopt;
  }
  lopsided[0].samples_ms.assign(50, 1);
  CHECK(has_interval(pool_rounds(lopsided), 1, 5));
  CHECK_FALSE(pool_rounds({lopsided[1], lopsided[2]}).compute_lo_ms);
}

TEST_CASE("a CSV that is cut within its last exponent is torn, and not damaged") {
  const std::string whole = "name,status,compute_ms\na/spmv/csr/rows/t1,ok,2\n";
  for (const std::string number : {"1.5e", "1.5e-", "3e+"}) {
    const SavedResults saved = parse_results(whole + "b/spmv/csr/rows/t1,ok," + number, "r.csv");
    CHECK(saved.is_torn);
    CHECK(saved.records.size() == 1);
  }
  CHECK_THROWS(parse_results(whole + "b/spmv/csr/rows/t1,ok,1.5e\n", "r.csv"));
}

TEST_CASE("a CSV that is cut at any byte of its last record keeps the others") {
  Record record = reported("a", "rows", 1.5e-7);
  record.reason = "two \"quoted\",\nlines";
  record.synthetic = false;
  const std::string whole = emitted("csv", {record, record});
  for (std::size_t size = emitted("csv", {record}).size() + 1; size < whole.size(); ++size) {
    const SavedResults saved = parse_results(whole.substr(0, size), "r.csv");
    INFO(size);
    CHECK(saved.records.size() == (saved.is_torn ? 1 : 2));
    CHECK((saved.is_torn || saved.lacks_last_break));
    CHECK(saved.records.at(0).reason == record.reason);
  }
}

TEST_CASE("the sweep and its names") {
  RunOptions options;
  options.threads = {2, 2};
  Names usual{"t/spmv/csr/rows/t2"};
  for (const KernelChoice& kernel : cpu_kernels()) {
    const Variant& variant = *kernel.variant;
    if (is_library(variant) && !variant.plugin->absence())
      usual.push_back("t/spmv/csr/" + std::string(variant.name) + "/t2");
  }
  usual.insert(usual.end(), {"t/spmv/coo/segmented/t2", "t/spmv/slim/slim/t2"});
  CHECK(case_names(options) == usual);
  CHECK(case_names(options, false).front() == "t/spmv/csr/reference/t1");

  options.variants = {"merge"};
  options.ks = {16, 32};
  options.dtypes = {Dtype::f32};
  options.flatten.column_modes = {3, 1};
  options.sampling.samples = 9;
  CHECK(case_names(options) == Names{"t/spmm/csr/merge/t2/col-modes=1,3/dtype=f32",
                                     "t/spmm/csr/merge/t2/col-modes=1,3/dtype=f32/k=32"});
}

TEST_CASE("tensors take as much of their path as tells them apart") {
  CHECK(label_inputs({"data/nips.tns.gz", "web-0.5.mtx", "a.tar.gz", "-"}) ==
        Names{"nips", "web-0.5", "a", "stdin"});
  CHECK(label_inputs({"/x/a/t.tns", "/x/b/t.tns"}) == Names{"a/t", "b/t"});
  CHECK(label_inputs({"t.tns", "t.tns.gz"}) == Names{"t.tns", "t.tns.gz"});
  CHECK(label_inputs({"t.tns", "old/t.tns"}) == Names{"t", "old/t"});
  CHECK(has(error_of([] { label_inputs({"t.tns", "./t.tns"}); }), "given twice"));
}

}  // namespace spbench::test
