#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/choices.hpp"
#include "base/system/event_counters.hpp"
#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "results/bounds.hpp"
#include "results/forms.hpp"
#include "results/grid.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

std::string cell(const std::optional<double>& number) { return number ? rounded(*number) : ""; }

std::vector<std::string> describe_matrix(const Record& record) {
  if (!record.nnz) return {record.tensor + " was not loaded"};
  std::vector<std::string> lines{
      fmt::format("{}{}: {}, {}; loaded in {} ms", record.tensor,
                  record.synthetic == true ? " (synthetic)" : "", record.dims.value_or(""),
                  counted(*record.nnz, "entry", "entries"), cell(record.load_ms)),
      record.rows && record.cols
          ? fmt::format("Flattened to {} by {} in {} ms", counted(*record.rows, "row", "rows"),
                        counted(*record.cols, "column", "columns"), cell(record.flatten_ms))
          : fmt::format("Sorted in {} ms", cell(record.flatten_ms))};
  if (record.ranks && record.imbalance) {
    lines.push_back(fmt::format(
        "Spread over {}; the fullest has {:.2f} times the average number of entries",
        counted(static_cast<std::uint64_t>(*record.ranks), "rank", "ranks"), *record.imbalance));
  }
  if (record.order > 2U && *record.nnz > 0 && *record.nnz * 2 < record.rows.value_or(0) * 3) {
    lines.emplace_back(
        "Most rows have only one entry. For longer rows, choose other columns with --col-modes.");
  }
  return lines;
}

using Options = std::set<std::string>;

/// With the options that tell the case from the others, such as its format's parameters.
std::string row_label(const Record& record, const Options& shared) {
  std::string label = kernel_label(record);
  for (const std::string& option : options_of(record)) {
    if (!shared.contains(option)) label += ' ' + option;
  }
  return label;
}

std::string factor(const std::optional<double>& ratio) {
  return ratio ? fmt::format("{:.2f}", *ratio) : "";
}

std::string describe_comparison(const Record& record, const Options& shared) {
  return fmt::format("{}, {}{}{}; times in ms", record.op, record.dtype,
                     record.k ? fmt::format(", k = {}", *record.k) : "",
                     shared.empty() ? "" : fmt::format(" ({})", fmt::join(shared, "/")));
}

bool same_comparison(const Record& a, const Record& b) {
  const auto whole = [](const std::string& op) { return op.substr(0, op.find('/')); };
  return whole(a.op) == whole(b.op) && a.k == b.k && a.dtype == b.dtype && a.device == b.device &&
         option_value(a, "out-mode") == option_value(b, "out-mode");
}

std::string remark_on(const Record& record) {
  if (record.status == Status::ok) return record.detail.value_or("");
  return fmt::format("{}: {}", name_of(record.status), short_reason(record));
}

/// What the ordering cost, before the other phases, and what it gained, before the detail.
void add_reordering_columns(std::span<const Record> records, Grid& grid) {
  const auto add = [](auto& cells, auto cost, auto gain) {
    cells.insert(cells.begin() + 2, cost);
    cells.insert(cells.end() - 1, gain);
  };
  add(grid.columns, Grid::Column{"reorder"}, Grid::Column{"gain"});
  for (std::size_t i = 0; i < records.size(); ++i) {
    add(grid.rows[i].cells, cell(records[i].reorder_ms),
        factor(gain_from_reordering(records[i], records)));
  }
}

/// Before the detail.
void add_column(std::string title, const std::function<std::string(const Record&)>& text,
                std::span<const Record> records, Grid& grid) {
  grid.columns.insert(grid.columns.end() - 1, {std::move(title)});
  for (std::size_t i = 0; i < records.size(); ++i)
    grid.rows[i].cells.insert(grid.rows[i].cells.end() - 1, text(records[i]));
}

std::string exchange_cell(const Record& record) { return cell(record.exchange_ms); }
std::string fit_cell(const Record& record) {
  return record.fit ? fmt::format("{:.6f}", *record.fit) : "";
}

std::string result_size_cell(const Record& record) {
  return record.result_nnz ? with_commas(*record.result_nnz) : "";
}

std::string likelihood_cell(const Record& record) {
  return record.log_likelihood ? fmt::format("{:.8g}", *record.log_likelihood) : "";
}

Grid grid_of_cases(const char* heading) {
  return {.columns = {{heading, Grid::Align::left}, {"threads"}}, .rows = {}, .key_columns = 2};
}

Grid tabulate(std::span<const Record> records, const Options& shared, const std::string& baseline) {
  const auto secondary = [](const char* heading) {
    return Grid::Column{heading, Grid::Align::right, true};
  };
  Grid grid = grid_of_cases("kernel");
  grid.columns.insert(grid.columns.end(), {secondary("pack"),
                                           secondary("compile"),
                                           secondary("assemble"),
                                           {"compute"},
                                           {"noise"},
                                           secondary("GFLOP/s"),
                                           secondary("GB/s"),
                                           {"of peak"},
                                           {"speed-up"},
                                           {"detail", Grid::Align::left}});
  const Record* winner = find_winner(records);
  for (const Record& record : records) {
    grid.rows.push_back(
        {{row_label(record, shared), std::to_string(record.threads), cell(record.pack_ms),
          record.compile_cached == true ? "cached" : cell(record.compile_ms),
          cell(record.assemble_ms), cell(record.compute_ms), percent(relative_spread(record)),
          cell(record.gflops), cell(record.gbps), percent(share_of_peak(record)),
          factor(speed_up(record, records, baseline)), remark_on(record)},
         &record == winner});
  }
  if (std::ranges::any_of(records, [](const Record& r) { return r.reorder_ms.has_value(); }))
    add_reordering_columns(records, grid);
  if (!records.empty() && records.front().ranks)
    add_column("exchange", exchange_cell, records, grid);
  if (std::ranges::any_of(records, [](const Record& r) { return r.fit.has_value(); }))
    add_column("fit", fit_cell, records, grid);
  if (std::ranges::any_of(records, [](const Record& r) { return r.log_likelihood.has_value(); }))
    add_column("log-likelihood", likelihood_cell, records, grid);
  if (std::ranges::any_of(records, [](const Record& r) { return r.result_nnz.has_value(); }))
    add_column("entries", result_size_cell, records, grid);
  return grid;
}

/// A row for each case, and a column for each of its steps, whose records follow each other.
Grid tabulate_steps(std::span<const Record> steps, const Options& shared) {
  Grid grid = grid_of_cases("kernel");
  std::vector<std::string> ops;
  for (const Record& step : steps) {
    if (std::ranges::count(ops, step.op) > 0) continue;
    ops.push_back(step.op);
    grid.columns.push_back({step.op.substr(step.op.find('/') + 1)});
  }
  for (const Record& step : steps) {
    if (step.status != Status::ok) continue;
    const std::vector label{row_label(step, shared), std::to_string(step.threads)};
    if (grid.rows.empty() ||
        !std::equal(label.begin(), label.end(), grid.rows.back().cells.begin()))
      grid.rows.emplace_back(Grid::Row{label}).cells.resize(grid.columns.size());
    const auto column = static_cast<std::size_t>(std::ranges::find(ops, step.op) - ops.begin());
    grid.rows.back().cells[label.size() + column] = cell(step.compute_ms);
  }
  return grid;
}

Grid tabulate_bounds(std::span<const Record> records, const Options& shared) {
  Grid grid = grid_of_cases("kernel");
  for (const Cause& cause : causes) grid.columns.push_back({cause.heading});
  grid.columns.push_back({"bound by", Grid::Align::left});
  for (const Record& record : records) {
    const std::optional<TimeSplit> split = split_time(record);
    if (!split) continue;
    std::vector cells{row_label(record, shared), std::to_string(record.threads)};
    for (const std::optional<double>& share : split->shares) cells.push_back(percent(share));
    cells.push_back(split->verdict());
    grid.rows.push_back({cells});
  }
  return grid;
}

std::vector<std::string> explain_winner(std::span<const Record> records, const Options& shared) {
  const Record* winner = find_winner(records);
  const std::optional<TimeSplit> split = winner == nullptr ? std::nullopt : split_time(*winner);
  if (!split) return {};
  return {fmt::format("{} is bound by {}. {}", row_label(*winner, shared), split->verdict(),
                      split->advice())};
}

Grid tabulate_events(std::span<const Record> records, const Options& shared) {
  Grid grid = grid_of_cases("events per call");
  for (const CountedEvent& event : hardware_events()) grid.columns.push_back({event.name});
  for (const Record& record : records) {
    std::vector cells{row_label(record, shared), std::to_string(record.threads)};
    bool has_any = false;
    for (const CountedEvent& event : hardware_events()) {
      const std::optional<double>& count = record.*event.field;
      cells.push_back(whole_number(count));
      has_any = has_any || count;
    }
    if (has_any) grid.rows.push_back({cells});
  }
  return grid;
}

std::vector<std::string> describe_columns(const std::string& baseline, bool explains) {
  std::vector<std::string> lines{
      "'pack' and 'assemble' are a case's set-up. 'compile' is paid once, and then cached.",
      "'compute' is the median time of one call, give or take its noise.",
      "'of peak' is the time of a pass that only moves the kernel's bytes, as a share of "
      "'compute'.",
      fmt::format("'speed-up' is relative to the variant {} on the same number of threads.",
                  baseline)};
  if (explains) lines.emplace_back(shares_legend);
  return lines;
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
          first + 1, records_.end(), [&](const Record& r) { return same_comparison(r, *first); });
      text += comparison({first, end});
      first = end;
    }
    records_.clear();
    return text;
  }

 private:
  std::string paragraph(const std::vector<std::string>& lines) const {
    std::string text;
    for (const std::string& line : lines) {
      text += markdown_ ? "- " + escape_markdown(line)
                        : fit_lines(printable(line), settings_.style.width);
      text += '\n';
    }
    return text;
  }

  std::string comparison(std::span<Record> all) {
    const auto first_step = std::stable_partition(all.begin(), all.end(), std::not_fn(is_step));
    const std::span<const Record> records(all.begin(), first_step);
    const Options shared = shared_options(all);
    const Grid steps = tabulate_steps({first_step, all.end()}, shared);
    const std::string heading = describe_comparison(all.front(), shared);
    std::string text =
        fmt::format("\n{}\n", markdown_ ? "### " + escape_markdown(heading) + '\n'
                                        : fit_lines(printable(heading), settings_.style.width));
    const std::string baseline = baseline_for(all, settings_.baseline);
    text += render(tabulate(records, shared, baseline)) + render(steps) +
            render(tabulate_events(records, shared));
    if (records.empty()) return text;
    if (settings_.explains) text += render(tabulate_bounds(records, shared));
    if (find_winner(records) != nullptr && std::exchange(needs_legend_, false))
      text += paragraph(describe_columns(baseline, settings_.explains)) + '\n';
    const auto has_caveats = [](const Record& record) { return !caveats_of(record).empty(); };
    if (std::ranges::any_of(records, has_caveats) && std::exchange(needs_caveats_legend_, false))
      text += paragraph({caveats_legend}) + '\n';
    text += paragraph(describe_winner(records, baseline));
    return settings_.explains ? text + paragraph(explain_winner(records, shared)) : text;
  }

  std::string render(const Grid& grid) const {
    if (grid.rows.empty()) return {};
    return (markdown_ ? grid.as_markdown() : grid.as_text(settings_.style)) + '\n';
  }

  EmitSettings settings_;
  bool markdown_;
  bool is_first_ = true;
  bool needs_legend_ = true;
  bool needs_caveats_legend_ = true;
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
