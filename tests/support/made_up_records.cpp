#include "support/made_up_records.hpp"

#include <fmt/format.h>

#include "results/emitter.hpp"

namespace spbench::test {

Record reported(const std::string& tensor, const std::string& variant, double ms, int threads) {
  Record record;
  record.name = fmt::format("{}/{}/t{}", tensor, variant, threads);
  record.tensor = tensor;
  record.op = "spmv";
  record.dtype = "f64";
  record.device = "cpu";
  record.format = variant == "rows" || variant == "mine" ? "csr" : variant;
  record.variant = variant;
  record.threads = threads;
  record.host = "one";
  record.cpu = "a CPU";
  record.load_ms = record.flatten_ms = record.operand_ms = record.assemble_ms = 1;
  record.pack_ms = variant == "rows" ? 10 : 70;
  record.compute_ms = ms;
  record.limit_ms = ms / 2;
  record.gflops = 1 / ms;
  record.gbps = 8 / ms;
  return record;
}

Record with_option(Record record, const std::string& option) {
  record.options = option;
  record.name += '/' + option;
  return record;
}

std::vector<SavedResults> as_files(const std::vector<std::vector<Record>>& contents) {
  std::vector<SavedResults> files;
  for (const auto& records : contents) files.emplace_back().records = records;
  return files;
}

report::Document report_on(const std::vector<Record>& records,
                           const report::ReportOptions& options) {
  Observer silent;
  return report::compose_report(as_files({records}), options, silent);
}

std::string emitted(const std::string& form, const std::vector<Record>& records, bool explains) {
  const auto emitter = find_emit_form(form)->make({.command_line = "", .explains = explains});
  std::string text = emitter->opening({});
  for (const Record& record : records) text += emitter->record(record);
  text += emitter->matrix_done();
  return text + emitter->closing();
}

}  // namespace spbench::test
