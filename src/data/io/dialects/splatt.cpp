// SPLATT's binary form: int32 0; the index and value widths as uint64; in the index width the
// order, the sizes, the count and each mode's 0-based indices; then the values. All little-endian.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench::dialects {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\0\0\0\0"sv;

class WordReader {
 public:
  explicit WordReader(ByteSource& source) : source_(source) {}

  /// What to blame if the file ends.
  void expect(std::string description) { expected_ = std::move(description); }

  /// Valid until the next call.
  std::span<Index> read(Index count, Index width) {
    bytes_.resize(count * width);
    if (source_.read(bytes_) < bytes_.size()) {
      throw BadInput(
          fmt::format("the SPLATT binary file is cut short: it ends within {}", expected_));
    }
    words_.resize(count);
    with_unsigned(static_cast<int>(width), [&]<class Word>(Word) {
      std::copy_n(reinterpret_cast<const Word*>(bytes_.data()), count, words_.begin());
    });
    return words_;
  }

  Index read_width() {
    const Index width = read(1, 8)[0];
    if (width != 4 && width != 8) {
      throw BadInput(
          fmt::format("the SPLATT binary header gives a width of {}, not 4 or 8", width));
    }
    return width;
  }

 private:
  ByteSource& source_;
  std::string expected_ = "its header";
  Buffer<char> bytes_;
  Buffer<Index> words_;
};

// Both read piece by piece, so that a false count meets the end of the file before it costs memory.
// They keep the pieces that start in `own`.

IndexArray read_indices(WordReader& reader, Index count, Range own, Index width, Range valid,
                        std::size_t mode) {
  IndexArray indices;
  const auto read_piece = [&](Range range) {
    const std::span<Index> words = reader.read(range.size(), width);
    PackedInts piece(words);
    if (piece.min() < valid.begin || piece.max() >= valid.end) {
      throw BadInput(fmt::format("the index {} in mode {} is outside its size, {}",
                                 piece.min() < valid.begin ? piece.min() : piece.max(),
                                 mode_label(mode), valid.size()));
    }
    piece.shift(-static_cast<std::int64_t>(valid.begin));
    if (own.contains(range.begin)) indices.append(std::move(piece));
  };
  for_each_batch({0, count}, read_piece, piece_size);
  return indices;
}

ValueArray read_values(WordReader& reader, Index count, Range own, Index width, bool& all_finite) {
  ValueArray values;
  Buffer<double> decoded;
  const auto read_piece = [&](Range range) {
    decoded.resize(range.size());
    std::ranges::transform(reader.read(range.size(), width), decoded.begin(), [&](Index word) {
      return width == 8 ? std::bit_cast<double>(word)
                        : std::bit_cast<float>(static_cast<std::uint32_t>(word));
    });
    all_finite =
        all_finite && std::ranges::all_of(decoded, [](double v) { return std::isfinite(v); });
    if (own.contains(range.begin)) values.append(PackedValues(decoded));
  };
  for_each_batch({0, count}, read_piece, piece_size);
  return values;
}

bool looks_like_splatt_binary(std::string_view head, const ReadSettings& /*settings*/) {
  return head.starts_with("\0\0\0\0\4\0\0\0"sv) || head.starts_with("\0\0\0\0\10\0\0\0"sv);
}

LoadedTensor read_splatt_binary(PeekableSource& source, const ReadSettings& settings) {
  if (!source.peek(magic.size()).starts_with(magic))
    throw BadInput("this is not a SPLATT binary file");
  source.skip(magic.size());
  WordReader reader(source);
  const Index index_width = reader.read_width();
  const Index value_width = reader.read_width();
  const std::size_t order = checked_order(reader.read(1, index_width)[0]);
  if (settings.on_order) settings.on_order(order);
  const std::span<Index> declared = reader.read(order, index_width);
  const auto sizes = effective_sizes(settings, order, {declared.begin(), declared.end()});
  if (std::ranges::max(sizes) > largest_index) throw BadInput("a size is 2^63 or more");
  const Index count = reader.read(1, index_width)[0];
  reader.expect(fmt::format("the {} that it declares", counted(count, "entry", "entries")));

  const auto base = static_cast<Index>(settings.base.value_or(0));
  const Range own = share(count, settings.processes->part(), settings.processes->parts());
  std::vector<IndexArray> modes;
  for (std::size_t mode = 0; mode < order; ++mode) {
    modes.push_back(
        read_indices(reader, count, own, index_width, {base, base + sizes[mode]}, mode));
  }
  bool all_finite = true;
  const ValueArray values = read_values(reader, count, own, value_width, all_finite);
  if (!source.peek(1).empty()) {
    throw BadInput(fmt::format("the SPLATT binary file goes on past the {} that it declares",
                               counted(count, "entry", "entries")));
  }

  const auto read = [&](Range range, Entries& entries) {
    for (std::size_t mode = 0; mode < order; ++mode)
      modes[mode].read(range, entries.coordinates[mode]);
    values.read(range, entries.values);
  };
  LoadedTensor loaded{gather_tensor(sizes, false, values.size(), read), Dialect::splatt, true, {}};
  if (!all_finite) loaded.remarks.push_back(not_finite_note(0));
  for (Index i = 0; i < loaded.tensor.blocks.size(); ++i)
    loaded.block_numbers.push_back(own.begin + i);
  return loaded;
}

}  // namespace

DialectReader splatt() {
  return {.id = Dialect::splatt,
          .name = "splatt",
          .extensions = {".bin"},
          .matches_head = looks_like_splatt_binary,
          .read_file = read_splatt_binary,
          .is_binary = true};
}

}  // namespace spbench::dialects
