#include "results/google_benchmark.hpp"

#include <fmt/format.h>

#include <fmt/chrono.h>
#include <ctime>
#include <map>
#include <set>

#include "base/json_value.hpp"
#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "results/labels.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

/// Google Benchmark writes a counter that is not finite as a bare word, which JSON does not allow.
std::string with_null_for_non_finite(std::string_view text) {
  std::string mended;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i + (text[i] == '-' ? 1 : 0));
    if (!is_in_string && (rest.starts_with("NaN") || rest.starts_with("Infinity"))) {
      mended += "null";
      i = std::min(text.find_first_not_of("-NaInfity", i), text.size()) - 1;
      continue;
    }
    mended += text[i];
    if (text[i] == '"') is_in_string = !is_in_string;
    if (text[i] == '\\' && i + 1 < text.size()) mended += text[++i];
  }
  return mended;
}

double real_time_ms(const Json& entry) {
  static const std::map<std::string, double> ms_in_unit{
      {"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
  const std::string unit = entry.value("time_unit", "ns");
  if (!ms_in_unit.contains(unit)) throw InputError("time_unit cannot be " + excerpt(unit));
  const auto time = entry.at("real_time").get<double>();
  if (time < 0) throw InputError(fmt::format("real_time cannot be {}", time));
  return time * ms_in_unit.at(unit);
}

void add_benchmark_entry(const Json& entry, Record& record) {
  if (entry.value("error_occurred", false)) {
    record.status = Status::failed;
    record.reason = entry.value("error_message", "it reported an error");
  } else if (entry.value("skipped", false)) {
    record.status = std::max(record.status, Status::skipped);
    record.reason = entry.value("skip_message", "it was skipped");
  } else if (entry.value("run_type", "") != "aggregate") {
    record.samples_ms.push_back(real_time_ms(entry));
  } else if (entry.value("aggregate_name", "") == "median") {
    // It stands only if the file leaves the repetitions out.
    record.compute_ms = real_time_ms(entry);
  }
}

/// Dates are compared as text, so they must be in one zone. Old files name none.
std::string in_utc(const std::string& date) {
  std::tm fields{};
  if (strptime(date.c_str(), "%FT%T%z", &fields) == nullptr) return date;
  const long offset = fields.tm_gmtoff;
  return fmt::format("{:%FT%TZ}", fmt::gmtime(timegm(&fields) - offset));
}

/// What `--benchmark_context=KEY=VALUE` has added to the library's own keys becomes labels.
Record record_from_context(const Json& context) {
  static const std::set<std::string> own_keys{"date", "host_name", "executable", "library_version",
                                              "library_build_type"};
  Record record;
  Labels labels;
  for (const auto& [key, value] : context.items()) {
    if (!value.is_string()) continue;
    if (key == "date") record.time = in_utc(value.get<std::string>());
    if (key == "host_name") record.host = value.get<std::string>();
    if (!own_keys.contains(key)) labels.emplace(key, value.get<std::string>());
  }
  record.labels = spell_labels(labels);
  return record;
}

}  // namespace

std::optional<std::vector<Record>> read_google_benchmark(std::string_view text) {
  if (text.find("\"benchmarks\"") == std::string_view::npos) return std::nullopt;
  const Json document = Json::parse(with_null_for_non_finite(text), nullptr, false);
  if (!document.contains("context") || !document.contains("benchmarks")) return std::nullopt;

  const Record common = record_from_context(document["context"]);
  std::vector<Record> records;
  std::map<std::string, std::size_t> positions;
  for (const Json& entry : document["benchmarks"]) {
    // A fitted complexity has no time.
    if (entry.contains("big_o") || entry.contains("rms")) continue;
    const auto name = entry.at(entry.contains("run_name") ? "run_name" : "name").get<std::string>();
    const auto [position, is_new] = positions.emplace(name, records.size());
    if (is_new) records.emplace_back(common).name = name;
    add_benchmark_entry(entry, records[position->second]);
  }
  for (Record& record : records) {
    if (record.status == Status::ok && !record.samples_ms.empty()) summarize_samples(record);
  }
  return records;
}

}  // namespace spbench
