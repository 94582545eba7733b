// Rutherford-Boeing, and Harwell-Boeing before it. A header of four or five lines declares the
// shape and three Fortran formats. The column offsets, the row indices and the values follow, and
// each of them starts a new line.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "data/io/dialects/compressed_arrays.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/fast_lines.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/fortran_fields.hpp"
#include "data/io/text/numbers.hpp"
#include "data/io/text/placed_lines.hpp"

namespace spbench::dialects {
namespace {

constexpr Index type_line = 3;

/// As "rsa": the kind of value, the symmetry, and whether it is assembled or elemental.
bool is_matrix_type(std::string_view word) {
  const std::string type = lowercase(word);
  const auto is_among = [](char c, std::string_view all) {
    return all.find(c) != std::string_view::npos;
  };
  return type.size() == 3 && is_among(type[0], "rcipq") && is_among(type[1], "suhzr") &&
         is_among(type[2], "ae");
}

bool has_boeing_header(std::string_view head, const ReadSettings& /*settings*/) {
  MemorySource bytes(head);
  PeekableSource source(bytes);
  LineReader lines(source);
  std::array<std::string, 4> top;
  for (std::string& text : top) text = lines.next_line().value_or(Line()).text;
  std::string_view third = top[2];
  return is_matrix_type(take_word(third)) && is_number(take_word(third)) &&
         trim_line(top[3]).starts_with('(');
}

/// The offsets, the indices or the values.
struct Section {
  FortranFormat format;
  Index count = 0;
  Range lines;  ///< Counted from the end of the header.

  Index fields_on(Index line) const {
    return std::min(format.repeats, count - (line - lines.begin) * format.repeats);
  }
};

struct BoeingHeader {
  std::vector<Index> sizes;
  Symmetry symmetry = Symmetry::general;
  bool is_complex = false;
  bool has_right_hand_sides = false;
  Section offsets;
  Section indices;
  Section values;
};

std::string take_header_line(LineReader& lines) {
  std::optional<Line> line = lines.next_line();
  if (!line) throw BadInput("the file ends within its Rutherford-Boeing header");
  if (line->text.size() > longest_line)
    throw BadInput("the line is longer than 1 MiB", line->number);
  return std::move(line->text);
}

std::vector<Index> read_header_numbers(std::string_view text, std::size_t fewest, Index line) {
  return at_line(line, [&] {
    std::vector<Index> numbers;
    for (auto word = take_word(text); !word.empty() && numbers.size() < 5; word = take_word(text))
      numbers.push_back(parse_whole(word, "header field"));
    if (numbers.size() < fewest)
      throw BadInput(fmt::format("expected {} numbers, but found {}", fewest, numbers.size()));
    return numbers;
  });
}

/// Takes the next format with its parentheses, which may nest.
std::string_view take_format(std::string_view& text) {
  text = trim_line(text);
  int depth = 0;
  std::size_t end = 0;
  while (end < text.size() && (end == 0 || depth > 0)) {
    depth += (text[end] == '(' ? 1 : 0) - (text[end] == ')' ? 1 : 0);
    ++end;
  }
  const std::string_view format = text.substr(0, end);
  text.remove_prefix(end);
  return format;
}

Section take_section(std::string_view& formats, Index count, const Section& previous) {
  Section section{{}, count, {previous.lines.end, previous.lines.end}};
  if (count == 0) return section;
  section.format =
      at_line(type_line + 1, [&] { return FortranFormat::parse(take_format(formats)); });
  section.lines.end += divide_up(count, section.format.repeats);
  return section;
}

BoeingHeader read_boeing_header(LineReader& lines) {
  take_header_line(lines);
  const std::vector<Index> line_counts = read_header_numbers(take_header_line(lines), 3, 2);
  const std::string third = take_header_line(lines);
  std::string_view rest = third;
  const std::string type = lowercase(take_word(rest));
  if (!is_matrix_type(type))
    throw BadInput(fmt::format("{} is not a Rutherford-Boeing matrix type", excerpt(type)),
                   type_line);
  if (type[2] == 'e') {
    throw BadInput(
        "this is an elemental Rutherford-Boeing file, and spbench reads only assembled ones; "
        "use the collection's Matrix Market file instead",
        type_line);
  }
  const std::vector<Index> numbers = read_header_numbers(rest, 3, type_line);
  constexpr Index most_declared = Index{1} << 61;
  if (std::max(numbers[1], numbers[2]) > most_declared)
    throw BadInput("the header declares more numbers than a file can hold", type_line);

  BoeingHeader header;
  header.sizes = {numbers[0], numbers[1]};
  header.is_complex = type[0] == 'c';
  if (type[1] == 's') header.symmetry = Symmetry::symmetric;
  if (type[1] == 'z') header.symmetry = Symmetry::skew;
  if (type[1] == 'h') header.symmetry = Symmetry::hermitian;
  const bool is_pattern = type[0] == 'p' || type[0] == 'q';
  const std::string fourth = take_header_line(lines);
  std::string_view formats = fourth;
  header.offsets = take_section(formats, numbers[1] + 1, {});
  header.indices = take_section(formats, numbers[2], header.offsets);
  header.values = take_section(formats, is_pattern ? 0 : numbers[2] * (header.is_complex ? 2 : 1),
                               header.indices);
  header.has_right_hand_sides = line_counts.size() > 4 && line_counts[4] > 0;
  if (header.has_right_hand_sides) take_header_line(lines);
  return header;
}

/// What one chunk of lines holds. A complex value counts as two, since a line may end within it.
struct BoeingPiece {
  PackedInts offsets;
  PackedInts indices;
  PackedNumbers numbers;
  Index implied_point_line = 0;
};

class BoeingParser {
 public:
  BoeingParser(const BoeingHeader& header, Range valid_rows)
      : header_(header), valid_rows_(valid_rows) {}

  BoeingPiece parse(const PlacedLines& lines) && {
    lines.for_each([&](std::string_view line, Index record, Index number) {
      if (header_.offsets.lines.contains(record)) {
        read_integers(header_.offsets, line, record, "offset");
        offsets_.insert(offsets_.end(), integers_.begin(), integers_.end());
      } else if (header_.indices.lines.contains(record)) {
        read_integers(header_.indices, line, record, "row index");
        for (const Index index : integers_) add_index(index);
      } else if (header_.values.lines.contains(record)) {
        for (const std::string_view field : split(header_.values, line, record))
          add_value(field, number);
      } else if (!header_.has_right_hand_sides && !trim_line(line).empty()) {
        throw BadInput("the file goes on past the entries that its header declares");
      }
    });
    BoeingPiece piece{PackedInts(offsets_), PackedInts(indices_), {}, implied_point_line_};
    piece.numbers.append(numbers_);
    return piece;
  }

 private:
  const std::vector<std::string_view>& split(const Section& section, std::string_view line,
                                             Index record) {
    section.format.split(line, section.fields_on(record), fields_);
    return fields_;
  }

  void read_integers(const Section& section, std::string_view line, Index record,
                     std::string_view what) {
    // The quick way sees too few numbers if any touch.
    const Index count = section.fields_on(record);
    const bool has_no_margin = line.size() <= count * section.format.width + 1;
    if (has_no_margin && parse_fast_list(line, integers_) && integers_.size() == count) return;
    integers_.clear();
    for (const std::string_view field : split(section, line, record))
      integers_.push_back(parse_whole(field, what));
  }

  void add_index(Index index) {
    indices_.push_back(index);
    if (!valid_rows_.contains(index)) {
      throw BadInput(fmt::format("the row index {} is outside the {}", index,
                                 counted(valid_rows_.size(), "row", "rows")));
    }
  }

  void add_value(std::string_view field, Index line) {
    const FortranFormat& format = header_.values.format;
    const double value = format.read_real(field);
    const bool implies_point = format.implies_point(field);
    if (implies_point && std::isnormal(value) && implied_point_line_ == 0)
      implied_point_line_ = line;
    numbers_.resize(numbers_.size() + 1);
    numbers_.values.back() = value;
    if (format.decimals == 0 && format.scale == 0 && !header_.is_complex)
      store_real(field, value, numbers_, numbers_.size() - 1);
  }

  const BoeingHeader& header_;
  Range valid_rows_;
  std::vector<std::string_view> fields_;
  Buffer<Index> integers_;
  Buffer<Index> offsets_;
  Buffer<Index> indices_;
  Numbers numbers_;
  Index implied_point_line_ = 0;
};

PackedNumbers pair_up(PackedNumbers parts) {
  PackedNumbers pairs;
  pairs.is_complex = true;
  Numbers both;
  Numbers paired;
  paired.is_complex = true;
  const auto append = [&](Range range) {
    parts.read(range, both);
    parts.release({0, range.end});
    paired.resize(range.size() / 2);
    for (Index i = 0; i < paired.size(); ++i) {
      paired.values[i] = both.values[2 * i];
      paired.extras[i] = both.values[2 * i + 1];
    }
    pairs.append(paired);
  };
  for_each_batch({0, parts.values.size()}, append, 2 * piece_size);
  return pairs;
}

LoadedTensor read_boeing(PeekableSource& source, const ReadSettings& settings) {
  LineReader lines(source);
  const BoeingHeader header = read_boeing_header(lines);
  if (settings.on_order) settings.on_order(2);
  const std::vector<Index> sizes = effective_sizes(settings, 2, header.sizes);
  const auto base = static_cast<Index>(settings.base.value_or(1));
  CompressedArrays arrays{.major_mode = 1,
                          .base = base,
                          .offset_base = base,
                          .symmetry = header.symmetry,
                          .symmetry_line = type_line};
  Index implied_point_line = 0;
  const Index records = parse_placed_lines<BoeingPiece>(
      lines, settings.chunk_bytes,
      [&](const PlacedLines& own) {
        return BoeingParser(header, {base, base + sizes[0]}).parse(own);
      },
      [&](BoeingPiece& piece) {
        arrays.offsets.append(std::move(piece.offsets));
        arrays.indices.append(std::move(piece.indices));
        arrays.numbers.append(std::move(piece.numbers));
        if (implied_point_line == 0) implied_point_line = piece.implied_point_line;
      });
  if (records < header.values.lines.end) {
    throw BadInput(
        fmt::format("the file is cut short: this line calls for {} after the header, "
                    "but there are {}",
                    counted(header.values.lines.end, "line", "lines"), with_commas(records)),
        type_line);
  }
  if (header.is_complex) arrays.numbers = pair_up(std::move(arrays.numbers));
  LoadedTensor loaded = expand(std::move(arrays), sizes);
  if (implied_point_line != 0) {
    loaded.remarks.push_back(
        {Remark::Kind::warning,
         fmt::format("a value has no decimal point, so its last {} digits are read as decimals, "
                     "as the file's Fortran format demands",
                     header.values.format.decimals),
         implied_point_line});
  }
  keep_own_blocks(loaded, *settings.processes);
  return loaded;
}

}  // namespace

DialectReader rutherford_boeing() {
  return {.id = Dialect::rutherford_boeing,
          .name = "rb",
          .extensions = {".rb", ".hb", ".rua", ".rsa", ".rra", ".rza", ".pua", ".psa", ".pra",
                         ".cua", ".csa"},
          .matches_head = has_boeing_header,
          .read_file = read_boeing};
}

}  // namespace spbench::dialects
