#include "bench/measure/combining.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "results/detail.hpp"

namespace spbench {
namespace {

void combine_details(Record& record, const Processes& processes) {
  const std::vector<std::string> details = processes.gather_texts(record.detail.value_or(""));
  record.detail.reset();
  add_detail(record, details.front());
  std::set<std::string> others;
  for (const std::string& detail : details) {
    for (const std::string& word : split_words(detail)) others.insert(word);
  }
  for (const std::string& word : others) add_detail(record, word, "other:");
}

}  // namespace

CheckResult combine_verdicts(const CheckResult& own, const Processes& processes) {
  if (&processes == &Processes::alone()) return own;
  CheckResult whole{processes.max(own.error), processes.sum(own.checksum), std::nullopt};
  const std::vector<std::string> faults = processes.gather_texts(own.fault.value_or(""));
  const auto first = std::ranges::find_if_not(faults, &std::string::empty);
  if (first != faults.end())
    whole.fault = fmt::format("on rank {}, {}", first - faults.begin(), *first);
  return whole;
}

void combine_records(Record& record, const mpi::Partition& partition, const Processes& processes) {
  for (const auto phase :
       {&Record::pack_ms, &Record::compile_ms, &Record::assemble_ms, &Record::operand_ms}) {
    const double slowest = processes.max((record.*phase).value_or(0));
    if (record.*phase) record.*phase = slowest;
  }
  record.format_bytes = processes.sum(record.format_bytes.value_or(0));
  const bool counts = partition.own_entries > 0 || processes.is_first();
  record.index_bits = processes.max(counts ? record.index_bits.value_or(0) : 0);
  if (processes.sum(record.compile_cached == false ? 1 : 0) > 0) record.compile_cached = false;
  combine_details(record, processes);
}

}  // namespace spbench
