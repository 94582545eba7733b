#include "data/io/table/read_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>

#include "base/system/parallel.hpp"
#include "base/text.hpp"
#include "data/io/table/heading.hpp"
#include "data/io/table/mode_keys.hpp"
#include "data/io/table/table_rows.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/findings.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

/// A name in --columns, taken apart at its last colon.
std::pair<std::string, std::string> split_off_bins(const std::string& name) {
  const std::size_t colon = name.rfind(':');
  if (colon == std::string::npos) return {name, ""};
  return {name.substr(0, colon), name.substr(colon + 1)};
}

class TableReader {
 public:
  TableReader(TableHeading heading, const TableColumns& columns)
      : heading_(std::move(heading)),
        date_formats_(columns.date_formats),
        entries_(checked_order(columns.modes.size())) {
    for (const std::string& name : columns.modes) add_mode(name);
    if (!columns.value.empty()) value_position_ = heading_.position_of(columns.value);
    if (std::ranges::all_of(heading_.names, is_number)) {
      loaded_.remarks.push_back(
          {Remark::Kind::warning,
           "this row of numbers is taken for the columns' names; if it is data, "
           "put a row of names above it",
           heading_.line});
    }
  }

  LoadedTensor read(ByteSource& source) && {
    for_each_table_row(source, heading_.separator, [&](const TableRow& row) {
      at_line(row.line, [&] { take(row); });
      return true;
    });
    close_block();
    if (loaded_.listed_entries == 0)
      throw BadInput("the table has no rows below its heading", heading_.line);
    check_numbers(findings_, loaded_.remarks);
    number_keys_in_order();
    return std::move(loaded_);
  }

 private:
  struct Mode {
    std::size_t position;
    KeyColumn* column;
    std::optional<Bins> bins;
    bool is_text;
  };

  void add_mode(const std::string& listed) {
    auto [name, suffix] = split_off_bins(listed);
    if (heading_.has(listed) || (!heading_.has(name) && !Bins::named(suffix))) {
      name = listed;
      suffix.clear();
    }
    const std::size_t position = heading_.position_of(name);
    const Mode& mode =
        modes_.emplace_back(Mode{position, &columns_.try_emplace(position, name).first->second,
                                 Bins::named(suffix), suffix == "text"});
    if (!suffix.empty() && !mode.bins && !mode.is_text)
      throw BadInput(fmt::format("{} must end in one of {}", excerpt(listed), bin_names));
  }

  void take(const TableRow& row) {
    std::size_t filled = row.cells.size();
    while (filled > 0 && row.cells[filled - 1].empty()) --filled;
    const std::size_t width = heading_.names.size();
    if (filled == 0 || row.line == heading_.line) return;
    const bool is_comment =
        filled == 1 && row.cells.size() < width && row.cells[0].starts_with('#');
    if (row.line < heading_.line || is_comment) return note_skipped(row);
    if (filled > width || row.cells.size() < width) {
      throw BadInput(
          fmt::format("the row has {}, but the heading names {}",
                      counted(filled > width ? filled : row.cells.size(), "cell", "cells"),
                      counted(width, "column", "columns")));
    }
    if (repeats_heading(row)) return note_skipped(row);
    doubt_quotes(row);
    add_entry(row);
  }

  /// In CSV a stray quote and a later inch mark make a valid cell of all the rows between them.
  void doubt_quotes(const TableRow& row) {
    const auto swallows_row = [&](std::string_view cell) {
      return cell.find('\n') != std::string_view::npos && row.cells.size() > 1 &&
             std::ranges::count(cell, heading_.separator) ==
                 std::ranges::count(cell, '\n') * (std::ssize(row.cells) - 1);
    };
    if (has_doubted_quotes_ || std::ranges::none_of(row.cells, swallows_row)) return;
    has_doubted_quotes_ = true;
    loaded_.remarks.push_back({Remark::Kind::warning,
                               "a quoted cell holds lines that look like rows; if its quotes are "
                               "plain text, quote each cell and write them as \"\"",
                               row.line});
  }

  /// Files that were joined end to end do, each with its byte-order mark.
  bool repeats_heading(const TableRow& row) const {
    const std::vector<std::string>& names = heading_.names;
    if (!std::equal(names.begin() + 1, names.end(), row.cells.begin() + 1)) return false;
    const std::string_view first = trim_line(row.cells[0]);
    return (first == names[0] || first == '"' + names[0] + '"') && !is_number(first);
  }

  void note_skipped(const TableRow& row) {
    constexpr std::size_t most_notes = 8;
    if (loaded_.remarks.size() == most_notes) return;
    loaded_.remarks.push_back(
        {Remark::Kind::note,
         fmt::format("skipped the row that starts with {} as a title", excerpt(row.cells[0])),
         row.line});
  }

  void add_entry(const TableRow& row) {
    const Index entry = loaded_.listed_entries++ % piece_size;
    if (entry == 0) close_block();
    entries_.resize(entry + 1);
    for (std::size_t i = 0; i < modes_.size(); ++i)
      entries_.coordinates[i][entry] =
          modes_[i].column->id_of(row.cells[modes_[i].position], row.line);
    entries_.values[entry] = 1;
    if (!value_position_) return;
    const std::string_view cell = trim_line(row.cells[*value_position_]);
    store_real(cell, read_value_cell(cell, heading_.separator, row.line, findings_), entries_,
               entry);
  }

  void close_block() {
    if (entries_.size() > 0) loaded_.tensor.blocks.push_back(tensor_block(entries_));
    entries_.resize(0);
  }

  /// By the positions of the columns that --date-format fits.
  std::map<std::size_t, std::optional<Moments>> formatted_dates() const {
    std::map<std::size_t, std::optional<Moments>> dates;
    for (const auto& [position, column] : columns_) {
      if (auto moments = read_formatted_dates(column, date_formats_))
        dates[position] = std::move(moments);
    }
    if (dates.empty() && !date_formats_.empty())
      throw BadInput("--date-format fits none of the columns");
    return dates;
  }

  ModeKeys keys_of(const Mode& mode, const std::optional<Moments>& given) {
    if (mode.is_text) return sort_keys_as_text(*mode.column);
    return mode.bins ? bin_keys(*mode.column, given, *mode.bins)
                     : sort_keys(*mode.column, given, loaded_.remarks);
  }

  void number_keys_in_order() {
    auto dates = formatted_dates();
    std::vector<Buffer<Index>> index_of_id;
    for (const Mode& mode : modes_) {
      ModeKeys sorted = keys_of(mode, dates[mode.position]);
      const auto empty = std::ranges::min_element(sorted.index_of_id) - sorted.index_of_id.begin();
      if (sorted.keys.front().empty()) {
        loaded_.remarks.push_back(
            {Remark::Kind::warning,
             fmt::format("the column {} has empty cells, which get the index 1",
                         excerpt(mode.column->name())),
             mode.column->first_line(static_cast<Index>(empty))});
      }
      loaded_.tensor.sizes.push_back(sorted.keys.size());
      loaded_.keys.push_back(std::move(sorted.keys));
      index_of_id.push_back(std::move(sorted.index_of_id));
    }
    std::vector<std::size_t> modes(modes_.size());
    std::iota(modes.begin(), modes.end(), 0);
    parallel_for(loaded_.tensor.blocks.size(), [&](Index number) {
      EntryBlock& block = loaded_.tensor.blocks[number];
      Entries entries;
      block.unpack(modes, entries);
      for (const std::size_t mode : modes) {
        for (Index& id : entries.coordinates[mode]) id = index_of_id[mode][id];
      }
      block = tensor_block(entries);
    });
  }

  TableHeading heading_;
  std::vector<std::string> date_formats_;
  std::map<std::size_t, KeyColumn> columns_;  ///< By position. Several modes may share one.
  std::vector<Mode> modes_;
  std::optional<std::size_t> value_position_;
  bool has_doubted_quotes_ = false;
  Entries entries_;
  Findings findings_;
  LoadedTensor loaded_;
};

}  // namespace

LoadedTensor read_table(PeekableSource& source, const TableColumns& columns) {
  if (source.peek(byte_order_mark.size()).starts_with(byte_order_mark))
    source.skip(byte_order_mark.size());
  std::vector<std::string> wanted = columns.modes;
  for (const std::string& name : columns.modes) {
    if (const auto [column, bins] = split_off_bins(name); !bins.empty()) wanted.push_back(column);
  }
  if (!columns.value.empty()) wanted.push_back(columns.value);
  const std::string_view head = source.peek(longest_line).substr(0, longest_line);
  return TableReader(find_heading(head, wanted), columns).read(source);
}

}  // namespace spbench
