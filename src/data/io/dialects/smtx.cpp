// The Deep Learning Matrix Collection's patterns, in three lines: `rows, columns, entries`, the row
// offsets, and the columns. Everything counts from 0.
#include <fmt/format.h>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/dialects/compressed_arrays.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/fast_lines.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench::dialects {
namespace {

/// Reads lines of whole numbers without holding a line's text, since one line has a whole matrix.
class NumberLines {
 public:
  explicit NumberLines(PeekableSource& source) : source_(source) {
    if (source.peek(byte_order_mark.size()).starts_with(byte_order_mark))
      source.skip(byte_order_mark.size());
  }

  Index line() const { return line_; }

  /// The next line that has numbers. It is empty at the end.
  IndexArray take_line(std::string_view what) {
    IndexArray numbers;
    Buffer<Index> piece;
    for (bool has_more = true; has_more && numbers.size() == 0;) {
      ++line_;
      at_line(line_, [&] {
        has_more = for_each_stretch(what, [&](const Buffer<Index>& some) {
          piece.insert(piece.end(), some.begin(), some.end());
          if (piece.size() < piece_size) return;
          numbers.append(PackedInts(piece));
          piece.clear();
        });
      });
      numbers.append(PackedInts(piece));
    }
    return numbers;
  }

  /// The same, for a line that must have `count` numbers.
  IndexArray take_line(std::string_view what, Index count) {
    IndexArray numbers = count > 0 ? take_line(what) : IndexArray();
    if (numbers.size() == count) return numbers;
    throw BadInput(
        fmt::format("expected {} for this .smtx file, but found {}",
                    counted(count, what, std::string(what) + 's'), with_commas(numbers.size())),
        line_);
  }

 private:
  /// Goes to the end of the line. Returns false if that is the end of the file too.
  template <class Body>
  bool for_each_stretch(std::string_view what, Body body) {
    constexpr std::size_t window = 4096;
    for (bool is_comment = false;;) {
      const std::string_view ahead = source_.peek(window).substr(0, window);
      const std::size_t end =
          std::min(ahead.substr(0, ahead.find('\n')).find('\r'), ahead.find('\n'));
      const bool ends_here = end != std::string_view::npos || ahead.size() < window;
      // A word that the window cuts is left for the next one.
      const std::size_t cut = ends_here ? end : ahead.find_last_of(" \t,;");
      const std::string_view text = ahead.substr(0, cut == 0 && !ends_here ? 1 : cut);
      if (!is_comment) {
        is_comment = !parse(text, what);
        body(numbers_);
      }
      source_.skip(text.size());
      if (!ends_here) continue;
      const std::string_view line_end = source_.peek(2);
      source_.skip(line_end.starts_with("\r\n") ? 2 : std::min<std::size_t>(line_end.size(), 1));
      return !line_end.empty();
    }
  }

  /// Returns false if a comment starts in the text.
  bool parse(std::string_view text, std::string_view what) {
    padded_.assign(text).append(Chunk::padding, '\n');
    if (parse_fast_list({padded_.data(), text.size()}, numbers_)) return true;
    numbers_.clear();
    for (auto word = take_word(text); !word.empty(); word = take_word(text))
      numbers_.push_back(parse_whole(word, what));
    return text.empty();
  }

  PeekableSource& source_;
  std::string padded_;
  Buffer<Index> numbers_;
  Index line_ = 0;
};

bool is_named_smtx(std::string_view /*head*/, const ReadSettings& settings) {
  return content_extension(settings.path) == ".smtx";
}

LoadedTensor read_smtx(PeekableSource& source, const ReadSettings& settings) {
  NumberLines lines(source);
  const IndexArray header = lines.take_line("header field", 3);
  if (settings.on_order) settings.on_order(2);
  const std::vector<Index> sizes = effective_sizes(settings, 2, {header[0], header[1]});
  CompressedArrays arrays{.base = static_cast<Index>(settings.base.value_or(0))};
  arrays.offsets = lines.take_line("row offset", header[0] + 1);
  at_line(lines.line(), [&] { check_offsets(arrays.offsets, 0, header[2]); });
  arrays.indices = lines.take_line("column", header[2]);
  LoadedTensor loaded = at_line(lines.line(), [&] { return expand(std::move(arrays), sizes); });
  if (lines.take_line("number").size() > 0)
    throw BadInput("a .smtx file ends after its line of columns", lines.line());
  keep_own_blocks(loaded, *settings.processes);
  return loaded;
}

}  // namespace

DialectReader smtx() {
  return {.id = Dialect::smtx,
          .name = "smtx",
          .extensions = {".smtx"},
          .matches_head = is_named_smtx,
          .read_file = read_smtx};
}

}  // namespace spbench::dialects
