// An edge list has two vertex ids on each line, as SNAP writes it. networkx adds a dictionary:
//
//     1 2 {}
//     2 3 {'weight': 2.5}
//
// Two bare columns could also be a vector. data/io/text/two_columns.hpp decides that after reading
// them.
#include <algorithm>

#include "base/text.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/fields.hpp"

namespace spbench::dialects {
namespace {

bool has_dictionary(const Row* row) {
  if (row == nullptr) return false;
  const std::size_t open = row->line.text.find('{');
  if (open == std::string::npos) return false;
  const std::string_view ids = std::string_view(row->line.text).substr(0, open);
  Fields fields;
  split_fields(ids.substr(0, ids.find_last_not_of('"') + 1), fields);
  return fields.size() == 2 && ids.find_first_of("#%/") == std::string_view::npos;
}

bool has_snap_heading(const std::vector<Row>& rows) {
  return std::ranges::any_of(
      rows, [](const Row& row) { return lowercase(row.cells.front()) == "fromnodeid"; });
}

bool is_edge_list(Preamble& preamble, const ReadSettings& settings) {
  if (has_dictionary(preamble.peek(0))) return true;
  const std::size_t width = preamble.width(0);
  if (width < 2 || width > 4 || settings.is_operand) return false;
  if (!settings.dims.empty() && settings.dims.size() != 2) return false;
  // An extended header has two numbers too, but the lines after it are wider.
  if (!settings.dims.empty() && width == 2 && preamble.width(2) <= 2) return true;
  return has_snap_heading(preamble.comments()) || has_snap_heading(preamble.titles()) ||
         (width > 2 && content_extension(settings.path).starts_with(".edge"));
}

std::string_view weight_in(std::string_view dictionary) {
  if (dictionary == "{}") return "1";
  constexpr std::string_view key = "'weight':";
  const std::size_t start = std::min(dictionary.find(key), dictionary.find("\"weight\":"));
  if (start == std::string_view::npos) return "1";
  std::string_view weight = dictionary.substr(start + key.size());
  weight = trim_line(weight.substr(0, weight.find_first_of(",}")));
  // NumPy 2 spells its numbers as in np.float64(2.5).
  if (weight.starts_with("np.") && weight.ends_with(')')) {
    weight.remove_suffix(1);
    weight.remove_prefix(weight.find('(') + 1);
  }
  if (weight.size() > 2 && weight.starts_with('\'') && weight.ends_with('\''))
    weight = weight.substr(1, weight.size() - 2);
  return weight.empty() ? dictionary : weight;
}

void replace_dictionary_by_weight(std::string_view line, std::string& plain) {
  std::size_t open = line.find('{');
  std::size_t close = line.rfind('}');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) {
    plain += line;
    return;
  }
  const std::string_view weight = weight_in(line.substr(open, close + 1 - open));
  if (line.substr(0, open).ends_with('"') && line.substr(close + 1).starts_with('"')) {
    --open;
    ++close;
  }
  plain.append(line.substr(0, open)).append(weight).append(line.substr(close + 1));
}

Header read_edges_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  Header header;
  header.order = 2;
  header.is_square = true;
  header.has_values = preamble.width(0) > 2 || has_dictionary(preamble.peek(0));
  if (has_dictionary(preamble.peek(0))) {
    header.respell = replace_dictionary_by_weight;
    header.value_is_optional = true;
  } else if (preamble.width(0) == 4) {
    header.value_is_optional = header.may_end_in_time = true;
    header.remarks.push_back(
        {Remark::Kind::note,
         "the third column is read as the weight, and the fourth is ignored as a timestamp",
         preamble.peek(0)->line.number});
  }
  return header;
}

}  // namespace

DialectReader edges() {
  return {.id = Dialect::edges,
          .name = "edges",
          .extensions = {".edges", ".edgelist"},
          .matches_preamble = is_edge_list,
          .read_header = read_edges_header};
}

}  // namespace spbench::dialects
