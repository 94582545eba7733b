#include "results/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/choices.hpp"
#include "core/text.hpp"
#include "results/grid.hpp"
#include "results/ranking.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

std::string cell(const std::optional<double>& number) { return number ? rounded(*number) : ""; }

std::vector<std::string> describe_matrix(const Record& record) {
  if (!record.nnz || !record.rows || !record.cols) return {record.tensor + " was not loaded"};
  std::vector<std::string> lines{
      fmt::format("{}: {}, {}; loaded in {} ms", record.tensor, record.dims.value_or(""),
                  counted(*record.nnz, "entry", "entries"), cell(record.load_ms)),
      fmt::format("Flattened to {} by {} in {} ms", counted(*record.rows, "row", "rows"),
                  counted(*record.cols, "column", "columns"), cell(record.flatten_ms))};
  if (record.order > 2U && *record.nnz > 0 && *record.nnz * 2 < *record.rows * 3) {
    lines.emplace_back(
        "Rows hold about one entry, so there is little to sum; --col-modes picks other columns.");
  }
  return lines;
}

using Options = std::set<std::string>;

Options shared_options(std::span<const Record> records) {
  Options shared = options_of(records.front());
  for (const Record& record : records) {
    std::erase_if(shared,
                  [own = options_of(record)](const auto& option) { return !own.contains(option); });
  }
  return shared;
}

/// With the options that tell the case from the others, such as its format's parameters.
std::string row_label(const Record& record, const Options& shared) {
  std::string label = kernel_label(record);
  for (const std::string& option : options_of(record)) {
    if (!shared.contains(option)) label += ' ' + option;
  }
  return label;
}

std::string percent(const std::optional<double>& share) {
  return share ? fmt::format("{:.0f}%", *share * 100) : "";
}

std::optional<double> share_of_limit(const Record& record) {
  if (!record.limit_ms || !record.compute_ms) return std::nullopt;
  return *record.limit_ms / *record.compute_ms;
}

std::string describe_workload(const Record& record, const Options& shared) {
  return fmt::format("{}, {}{}{}; times in ms", record.op, record.dtype,
                     record.k ? fmt::format(", k = {}", *record.k) : "",
                     shared.empty() ? "" : fmt::format(" ({})", fmt::join(shared, "/")));
}

bool same_workload(const Record& a, const Record& b) {
  return a.op == b.op && a.k == b.k && a.dtype == b.dtype;
}

std::string remark_on(const Record& record) {
  if (record.status == Status::ok) return record.detail.value_or("");
  const std::string reason = record.reason.value_or("");
  return fmt::format("{}: {}", name_of(record.status), reason.substr(0, reason.find('\n')));
}

Grid tabulate(std::span<const Record> records, const Options& shared, const std::string& baseline) {
  Grid grid;
  grid.columns = {{"kernel", Grid::Align::left},
                  {"threads"},
                  {"pack"},
                  {"compile"},
                  {"assemble"},
                  {"compute"},
                  {"+/-"},
                  {"GFLOP/s"},
                  {"GB/s"},
                  {"of limit"},
                  {"speed-up"},
                  {"detail", Grid::Align::left}};
  const Record* winner = find_winner(records);
  for (const Record& record : records) {
    const auto ratio = speed_up(record, records, baseline);
    grid.rows.push_back(
        {{row_label(record, shared), std::to_string(record.threads), cell(record.pack_ms),
          record.compile_cached == true ? "cached" : cell(record.compile_ms),
          cell(record.assemble_ms), cell(record.compute_ms), percent(relative_spread(record)),
          cell(record.gflops), cell(record.gbps), percent(share_of_limit(record)),
          ratio ? fmt::format("{:.2f}", *ratio) : "", remark_on(record)},
         &record == winner});
  }
  return grid;
}

class TableEmitter : public CopyableEmitter<TableEmitter> {
 public:
  TableEmitter(EmitSettings settings, bool markdown)
      : settings_(std::move(settings)), markdown_(markdown) {}

  std::string record(const Record& record) override {
    records_.push_back(record);
    return {};
  }

  std::string matrix_done() override {
    if (records_.empty()) return {};
    std::string text = is_first_ ? "" : "\n";
    is_first_ = false;
    text += paragraph(describe_matrix(records_.front()));
    for (auto first = records_.begin(); first != records_.end();) {
      const auto end = std::stable_partition(
          first + 1, records_.end(), [&](const Record& r) { return same_workload(r, *first); });
      text += workload({first, end});
      first = end;
    }
    records_.clear();
    return text;
  }

 private:
  std::string paragraph(const std::vector<std::string>& lines) const {
    std::string text;
    for (const std::string& line : lines) {
      text += markdown_ ? "- " + escape_markdown(line) : printable(line);
      text += '\n';
    }
    return text;
  }

  std::string workload(std::span<const Record> records) const {
    const Options shared = shared_options(records);
    const std::string heading = describe_workload(records.front(), shared);
    const Grid grid = tabulate(records, shared, settings_.baseline);
    return fmt::format("\n{}\n{}\n{}",
                       markdown_ ? "### " + escape_markdown(heading) + '\n' : printable(heading),
                       markdown_ ? grid.as_markdown() : grid.as_text(settings_.colour),
                       paragraph(describe_winner(records, settings_.baseline)));
  }

  EmitSettings settings_;
  bool markdown_;
  bool is_first_ = true;
  std::vector<Record> records_;
};

}  // namespace

std::unique_ptr<Emitter> make_table_emitter(const EmitSettings& settings) {
  return std::make_unique<TableEmitter>(settings, false);
}

std::unique_ptr<Emitter> make_markdown_emitter(const EmitSettings& settings) {
  return std::make_unique<TableEmitter>(settings, true);
}

}  // namespace spbench
