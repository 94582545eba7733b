#include "cli/info_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/choices.hpp"
#include "base/json_value.hpp"
#include "base/text.hpp"
#include "results/grid.hpp"

namespace spbench::cli {
namespace {

Range lengths_in_bin(std::size_t bin) { return {Index{1} << bin >> 1, Index{1} << bin}; }

std::string describe_side(const TensorInfo::Side& side) {
  if (side.modes.empty()) return with_commas(side.count);
  return fmt::format("{}, from mode{} {}{}", with_commas(side.count),
                     side.modes.size() > 1 ? "s" : "", fmt::join(side.modes, ","),
                     side.compacted ? ", without the empty ones" : "");
}

std::string facts(const TensorInfo& info) {
  std::vector<std::string> empty_slices;
  for (const Index count : info.empty_slices) empty_slices.push_back(with_commas(count));
  const RowLengths& lengths = info.row_lengths;
  const std::vector<std::pair<std::string_view, std::string>> lines{
      {"dialect", std::string(name_of(info.dialect))},
      {"shape", fmt::format("{} (order {})", shape_text(info.sizes), info.sizes.size())},
      {"entries", with_commas(info.nnz)},
      {"density", fmt::format("{:.3g}", info.density)},
      {"duplicates", with_commas(info.duplicates)},
      {"empty slices", fmt::format("{} (one count per mode)", fmt::join(empty_slices, " | "))},
      {"distinct values", with_commas(info.distinct_values)},
      {"fingerprint", info.fingerprint},
      {"rows", describe_side(info.rows)},
      {"columns", describe_side(info.columns)},
      {"row lengths",
       fmt::format("min {}, median {}, mean {:.2f}, max {}", with_commas(lengths.min),
                   with_commas(lengths.median), lengths.mean, with_commas(lengths.max))},
      {"times itself", fmt::format("about {:.3g} entries, from {:.3g} products (--op spgemm)",
                                   info.self_product_entries, info.self_products)}};
  std::string text;
  for (const auto& [label, value] : lines) text += fmt::format("  {:<16} {}\n", label, value);
  return text;
}

std::string histogram(const TensorInfo& info, TextStyle style) {
  constexpr double bar_width = 40;
  const std::vector<Index>& bins = info.row_lengths.histogram;
  Grid grid{{{"row length"}, {"rows"}, {"", Grid::Align::left}}, {}};
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin] == 0) continue;
    const Range lengths = lengths_in_bin(bin);
    const double fraction = static_cast<double>(bins[bin]) / static_cast<double>(info.rows.count);
    grid.rows.push_back(
        {{with_commas(lengths.begin) +
              (lengths.size() > 1 ? " to " + with_commas(lengths.end - 1) : ""),
          with_commas(bins[bin]),
          std::string(static_cast<std::size_t>(std::lround(fraction * bar_width)), '#')}});
  }
  return grid.as_text(style);
}

std::string size_table(const char* title, const std::vector<StoredSize>& sizes,
                       const TensorInfo& info, TextStyle style) {
  Grid grid{{{title, Grid::Align::left},
             {fmt::format("size in {}", name_of(info.dtype))},
             {"bytes per entry"}},
            {}};
  for (const auto& [format, bytes] : sizes) {
    const auto size = static_cast<double>(bytes.value_or(0));
    grid.rows.push_back(
        {{std::string(format), bytes ? human_bytes(size) : "does not fit",
          bytes ? fmt::format("{:.2f}", size / static_cast<double>(info.nnz)) : ""}});
  }
  return grid.as_text(style);
}

std::string mode_tables(const TensorInfo& info, TextStyle style) {
  if (!info.mode_info) return {};
  Grid grid{{{"mode"},
             {"slices"},
             {"mean slice size"},
             {"largest slice"},
             {"fibres along it"},
             {"mean fibre length"},
             {"longest fibre"}},
            {}};
  const auto mean = [&](Index count) {
    return fmt::format("{:.2f}", static_cast<double>(info.nnz) / static_cast<double>(count));
  };
  for (const ModeStatistics& mode : info.mode_info->modes) {
    grid.rows.push_back({{std::to_string(mode.mode), with_commas(mode.slices), mean(mode.slices),
                          with_commas(mode.largest_slice), with_commas(mode.fibres),
                          mean(mode.fibres), with_commas(mode.longest_fibre)}});
  }
  return (grid.rows.empty() ? "" : grid.as_text(style) + '\n') +
         size_table("MTTKRP variant", info.mode_info->variant_sizes, info, style) + '\n';
}

Json sizes_as_json(const std::vector<StoredSize>& sizes) {
  Json object;
  for (const auto& [name, bytes] : sizes) object[std::string(name)] = or_null(bytes);
  return object;
}

Json modes_as_json(const ModeInfo& info) {
  Json modes = Json::array();
  for (const ModeStatistics& mode : info.modes) {
    modes.push_back({{"mode", mode.mode},
                     {"slices", mode.slices},
                     {"largest_slice", mode.largest_slice},
                     {"fibres", mode.fibres},
                     {"longest_fibre", mode.longest_fibre}});
  }
  return modes;
}

std::string spy_plot(const std::vector<std::vector<Index>>& grid) {
  constexpr std::string_view shades = " .:-=+*#%@";
  Index fullest = 1;
  for (const auto& band : grid) fullest = std::max(fullest, std::ranges::max(band));
  const std::string border = fmt::format("  +{}+\n", std::string(grid.front().size(), '-'));
  std::string text = border;
  for (const auto& band : grid) {
    text += "  |";
    for (const Index count : band) {
      // The root keeps a thin region visible beside a dense one.
      const double level = std::sqrt(static_cast<double>(count) / static_cast<double>(fullest));
      text += shades[static_cast<std::size_t>(std::ceil(level * (shades.size() - 1)))];
    }
    text += "|\n";
  }
  return fmt::format(
      "{}{}  The plot shows where the entries are, from '{}' (fewest) to '{}' (most).\n  The "
      "fullest cell holds {}.\n",
      text, border, shades[1], shades.back(), counted(fullest, "entry", "entries"));
}

Json as_json(const TensorInfo& info) {
  const RowLengths& lengths = info.row_lengths;
  Json bins = Json::array();
  for (std::size_t bin = 0; bin < lengths.histogram.size(); ++bin) {
    const Range range = lengths_in_bin(bin);
    bins.push_back(
        {{"from", range.begin}, {"to", range.end - 1}, {"rows", lengths.histogram[bin]}});
  }
  return {
      {"tensor", info.tensor},
      {"dialect", name_of(info.dialect)},
      {"fingerprint", info.fingerprint},
      {"order", info.sizes.size()},
      {"dims", shape_text(info.sizes)},
      {"nnz", info.nnz},
      {"density", info.density},
      {"duplicates", info.duplicates},
      {"empty_slices", info.empty_slices},
      {"distinct_values", info.distinct_values},
      {"rows", info.rows.count},
      {"cols", info.columns.count},
      {"row_modes", info.rows.modes},
      {"col_modes", info.columns.modes},
      {"rows_compacted", info.rows.compacted},
      {"cols_compacted", info.columns.compacted},
      {"row_lengths",
       {{"min", lengths.min},
        {"median", lengths.median},
        {"mean", lengths.mean},
        {"max", lengths.max},
        {"histogram", bins}}},
      {"spgemm", {{"products", info.self_products}, {"estimated_nnz", info.self_product_entries}}},
      {"dtype", name_of(info.dtype)},
      {"format_bytes", sizes_as_json(info.format_sizes)},
      {"spy", info.spy},
      {"modes", info.mode_info ? modes_as_json(*info.mode_info) : Json()},
      {"tensor_format_bytes",
       info.mode_info ? sizes_as_json(info.mode_info->variant_sizes) : Json()}};
}

}  // namespace

std::string info_as_text(const TensorInfo& info, TextStyle style) {
  std::string text =
      fit_lines(fmt::format("{}\n{}", printable(info.tensor), facts(info)), style.width);
  if (info.nnz == 0) return text;
  return fmt::format("{}\n{}\n{}\n{}{}", text, histogram(info, style),
                     size_table("format", info.format_sizes, info, style), mode_tables(info, style),
                     spy_plot(info.spy));
}

std::string info_as_json(const std::vector<TensorInfo>& infos) {
  Json tensors = Json::array();
  for (const TensorInfo& info : infos) tensors.push_back(as_json(info));
  return json_text({{"tensors", tensors}}) + '\n';
}

}  // namespace spbench::cli
