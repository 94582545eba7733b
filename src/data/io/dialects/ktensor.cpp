#include "data/io/dialects/ktensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/line_reader.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

/// The words of a text, however they are spread over its lines.
class Words {
 public:
  explicit Words(PeekableSource& source) : lines_(source) {}

  bool at_end() {
    while (next_ == fields_.size()) {
      std::optional<Line> line = lines_.next_line();
      if (!line) return true;
      line_ = std::move(*line);
      at_line(line_.number, [&] { split_fields(line_.text, fields_); });
      next_ = 0;
    }
    return false;
  }

  std::string_view take(std::string_view what) {
    if (at_end()) refuse(fmt::format("the ktensor ends before {}", what));
    return fields_[next_++];
  }

  void skip_base() {
    if (!at_end() && fields_[next_].starts_with("indices-start-at-")) ++next_;
  }

  Index take_count(std::string_view what) {
    const std::string_view word = take(fmt::format("the {}", what));
    return at_line(line_.number, [&] { return parse_whole(word, what); });
  }

  double take_number(std::string_view what) {
    const std::string_view word = take(what);
    const double number = at_line(line_.number, [&] { return parse_value(word); });
    if (!std::isfinite(number)) refuse(fmt::format("a ktensor must be finite, not {}", number));
    return number;
  }

  [[noreturn]] void refuse(const std::string& cause) const { throw BadInput(cause, line_.number); }

 private:
  LineReader lines_;
  Line line_;
  Fields fields_;
  std::size_t next_ = 0;
};

Buffer<double> read_factor(Words& words, std::size_t mode, Index rows, Index rank) {
  const std::string name = fmt::format("factor {}", mode + 1);
  const std::string title = lowercase(words.take(name));
  // GenTen may say facmatrix, and where indices start, which a dense matrix has no use for.
  words.skip_base();
  const std::string size = "size of " + name;
  if ((title != "matrix" && title != "facmatrix") || words.take_count(size) != 2 ||
      words.take_count(size) != rows || words.take_count(size) != rank) {
    words.refuse(
        fmt::format("{} must start with the lines 'matrix', '2' and '{} {}'", name, rows, rank));
  }
  const std::string end = "the end of " + name;
  Buffer<double> factor;
  for (Index row = 0; row < rows; ++row) {
    for (Index c = 0; c < rank; ++c) factor.push_back(words.take_number(end));
  }
  return factor;
}

}  // namespace

bool looks_like_ktensor(std::string_view head) {
  Fields fields;
  while (fields.empty() && !head.empty()) {
    const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
    split_fields(line, fields);
    head.remove_prefix(std::min(line.size() + 1, head.size()));
  }
  return !fields.empty() && lowercase(fields[0]) == "ktensor" &&
         (fields.size() == 1 || fields[1].starts_with("indices-start-at-"));
}

Ktensor read_ktensor(PeekableSource& source) {
  Words words(source);
  words.take("its title");
  words.skip_base();
  Ktensor model;
  const Index order = words.take_count("order");
  if (order < 1 || order > max_order)
    words.refuse(fmt::format("the order must be from 1 to {}", max_order));
  while (model.sizes.size() < order) model.sizes.push_back(words.take_count("size of a mode"));
  const Index rank = words.take_count("rank");
  if (rank < 1) words.refuse("the rank must be at least 1");
  while (model.weights.size() < rank) model.weights.push_back(words.take_number("the last weight"));
  for (std::size_t mode = 0; mode < order; ++mode)
    model.factors.push_back(read_factor(words, mode, model.sizes[mode], rank));
  if (!words.at_end()) words.refuse("the ktensor has more numbers than its sizes allow");
  return model;
}

KtensorWriter::KtensorWriter(ByteSink& sink, std::vector<Index> sizes,
                             const std::vector<double>& weights)
    : sink_(sink), sizes_(std::move(sizes)), row_(weights.size()) {
  double elements = 0;
  for (const Index size : sizes_)
    elements += static_cast<double>(size) * static_cast<double>(row_.size());
  require_disk_space({{}, static_cast<Index>(std::min(elements, 0x1p62)), {}}, sink.path());
  text_ = fmt::format("ktensor\n{}\n{}\n{}\n", sizes_.size(), fmt::join(sizes_, " "), row_.size());
  write_row(weights);
}

void KtensorWriter::start_factor() {
  next_row_ = 0;
  text_ += fmt::format("matrix\n2\n{} {}\n", sizes_[mode_], row_.size());
}

void KtensorWriter::add_rows(const EntryView& elements) {
  Entries batch;
  for_each_batch({0, elements.count}, [&](Range range) {
    elements.read(range, batch);
    for (Index i = 0; i < batch.size(); ++i) {
      const Index column = batch.coordinates[1][i];
      row_[column] = batch.values[i];
      if (column + 1 < row_.size()) continue;
      write_zeros_up_to(batch.coordinates[0][i]);
      write_row(row_);
      ++next_row_;
    }
  });
}

void KtensorWriter::finish_factor() {
  write_zeros_up_to(sizes_[mode_++]);
  sink_.write(std::exchange(text_, {}));
}

void KtensorWriter::write_row(const std::vector<double>& row) {
  fmt::format_to(std::back_inserter(text_), "{}\n", fmt::join(row, " "));
  constexpr std::size_t bytes_a_write = 1 << 20;
  if (text_.size() >= bytes_a_write) sink_.write(std::exchange(text_, {}));
}

void KtensorWriter::write_zeros_up_to(Index row) {
  if (next_row_ == row) return;
  for (const std::vector<double> zeros(row_.size()); next_row_ < row; ++next_row_) write_row(zeros);
}

}  // namespace spbench
