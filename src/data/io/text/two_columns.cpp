#include "data/io/text/two_columns.hpp"

#include <algorithm>
#include <array>

#include "base/system/parallel.hpp"
#include "base/wording.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench {
namespace {

bool is_vertex_id(const Numbers& numbers, Index i) {
  const double value = numbers.values[i];
  if (value >= exact_integer_limit) return numbers.integer(i).has_value();
  return value >= 0 && static_cast<double>(static_cast<std::int64_t>(value)) == value;
}

/// 0 if there is none. In "3 1.000000", the spelling shows an index and a value.
Index line_that_rules_out_edges(const Findings& findings) {
  if (findings.has(Finding::value_is_no_id)) return findings.line(Finding::value_is_no_id);
  if (!findings.has(Finding::plain_index)) return 0;
  return std::max(findings.line(Finding::decimal_point), findings.line(Finding::decimal_comma));
}

void make_values_columns(EntryBlock& block) {
  Entries entries;
  block.unpack(std::array<std::size_t, 1>{0}, entries);
  Buffer<Index>& targets = entries.coordinates.emplace_back(entries.size());
  for (Index i = 0; i < targets.size(); ++i) {
    const double value = entries.values[i];
    targets[i] = static_cast<Index>(value < exact_integer_limit ? static_cast<std::int64_t>(value)
                                                                : entries.integer(i).value_or(0));
  }
  entries.values.assign(targets.size(), 1);
  entries.extras.clear();
  block = tensor_block(entries);
}

}  // namespace

void survey_second_column(const Numbers& values, Range range, Index line, Findings& findings) {
  if (findings.has(Finding::value_is_no_id)) return;
  for (Index i = range.begin; i < range.end; ++i) {
    if (!is_vertex_id(values, i))
      return findings.add(Finding::value_is_no_id, line + i - range.begin);
    if (values.values[i] == 0) findings.add(Finding::zero_value, line + i - range.begin);
  }
}

void settle_two_columns(Header& header, Body& body, const ReadSettings& settings) {
  Findings& findings = body.findings;
  const bool suggests_vector = settings.is_pipe || form_of(settings.path) == FileForm::frostt;
  if (const Index line = line_that_rules_out_edges(findings); line != 0) {
    if (suggests_vector) return;
    header.remarks.push_back({Remark::Kind::note,
                              "the second number here is not a vertex id, so the two columns are "
                              "read as a vector and not as an edge list",
                              line});
    return;
  }
  if (suggests_vector) {
    header.remarks.push_back({Remark::Kind::warning,
                              "the two columns are read as a vector of indices and values; for an "
                              "edge list, pass " +
                                  option_text("dialect", "edges")});
    return;
  }
  if (findings.has(Finding::zero_value)) {
    if (header.base == 1) throw zero_index_fault(findings.line(Finding::zero_value));
    findings.add(Finding::zero_index, findings.line(Finding::zero_value));
  }
  parallel_for(body.blocks.size(), [&](Index i) { make_values_columns(body.blocks[i]); });
  header.dialect = Dialect::edges;
  header.order = 2;
  header.is_square = true;
}

}  // namespace spbench
