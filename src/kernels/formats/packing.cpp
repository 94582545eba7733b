#include "kernels/formats/packing.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "base/unsupported.hpp"

namespace spbench {

Index index_bytes_for(Index largest, IndexWidth width) {
  // The signed limit, so that the same arrays suit libraries that index with int.
  const bool fits = largest <= INT32_MAX;
  if (width == IndexWidth::bits32 && !fits) {
    throw Unsupported(
        fmt::format("32-bit indices cannot count to {}; use --index 64", with_commas(largest)));
  }
  return width == IndexWidth::bits64 || !fits ? 8 : 4;
}

Index standard_index_bytes(const Matrix& matrix, IndexWidth width) {
  return index_bytes_for(std::max({matrix.nnz(), matrix.rows.count, matrix.columns.count}), width);
}

void limit_padding(const Matrix& matrix, const Problem& problem, double slots,
                   std::string_view cause) {
  constexpr double harmless_slots = 1 << 20;
  const auto entries = static_cast<double>(matrix.nnz());
  if (slots <= std::max(harmless_slots, problem.padding_limit * entries)) return;
  throw Unsupported(fmt::format(
      "padding {} would store {:.1f} values per entry, {} in all; {} is {}{}", cause,
      slots / entries, human_bytes(slots * static_cast<double>(problem.element_bytes())),
      own_caller() == Caller::command_line ? "--padding-limit" : "the limit", problem.padding_limit,
      for_command_line(", so raise it to run this case")));
}

std::string padding_detail(const Matrix& matrix, Index slots, bool streams) {
  const double ratio = static_cast<double>(slots) / static_cast<double>(matrix.nnz());
  return fmt::format("padding={:.2f}{}", matrix.nnz() > 0 ? ratio : 1, streams ? " stream=on" : "");
}

Index parse_count(std::string_view text, Index most) {
  Index count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  if (end != text.data() + text.size() || count < 1 || count > most) {
    throw InputError(fmt::format("{} is not a number from 1 to {}", excerpt(text), most));
  }
  return count;
}

void RowBatch::read(const Matrix& matrix, Range range) {
  rows = range;
  matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
  matrix.column_ids.read({offsets.front(), offsets.back()}, columns);
}

void for_each_row_batch(const Matrix& matrix, Range rows, Index unit,
                        const std::function<void(const RowBatch&)>& body) {
  RowBatch batch;
  for (Index first = rows.begin; first < rows.end; first = batch.rows.end) {
    const Index entry_limit = std::min(matrix.row_offsets[first] + 4 * batch_size, matrix.nnz());
    const Index count = std::clamp<Index>(matrix.row_of(entry_limit) - first, 1, batch_size);
    batch.read(matrix, {first, std::min(first + round_up(count, unit), rows.end)});
    body(batch);
  }
}

}  // namespace spbench
