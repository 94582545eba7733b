#include "data/io/write/write_tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/system/parallel.hpp"
#include "base/text.hpp"
#include "data/io/text/numbers.hpp"
#include "data/io/write/write_numpy.hpp"
#include "data/tensor/packed_array.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

/// Encodes pieces side by side, and writes them in order.
void write_pieces(const EntryView& view, ByteSink& sink,
                  const std::function<void(const Entries&, Buffer<char>&)>& encode) {
  constexpr Index entries_a_piece = 2 * batch_size;
  std::vector<Buffer<char>> pieces(4 * static_cast<std::size_t>(worker_count()));
  const auto write_round = [&](Range round) {
    parallel_ranges(round.size(), entries_a_piece, [&](Range range) {
      Entries entries;
      view.read({round.begin + range.begin, round.begin + range.end}, entries);
      encode(entries, pieces[range.begin / entries_a_piece]);
    });
    for (const auto& piece : std::span(pieces).first(divide_up(round.size(), entries_a_piece))) {
      sink.write({piece.data(), piece.size()});
    }
  };
  for_each_batch({0, view.count}, write_round, pieces.size() * entries_a_piece);
}

constexpr std::size_t longest_field = 25;

char* encode_number(const Numbers& numbers, Index i, char* next) {
  if (!numbers.is_complex && !numbers.extras.empty() && numbers.values[i] != 0) {
    if (const auto integer = numbers.integer(i)) {
      return std::to_chars(next, next + longest_field, *integer).ptr;
    }
  }
  next = std::to_chars(next, next + longest_field, numbers.values[i]).ptr;
  if (!numbers.is_complex) return next;
  *next++ = ' ';
  return std::to_chars(next, next + longest_field, numbers.extras[i]).ptr;
}

void encode_lines(const Entries& entries, Buffer<char>& text) {
  text.resize(entries.size() * (entries.order() + 2) * longest_field);
  char* next = text.data();
  for (Index i = 0; i < entries.size(); ++i) {
    for (const auto& mode : entries.coordinates) {
      next = std::to_chars(next, next + longest_field, mode[i] + 1).ptr;
      *next++ = ' ';
    }
    next = encode_number(entries, i, next);
    *next++ = '\n';
  }
  text.resize(static_cast<std::size_t>(next - text.data()));
}

/// The low `width` bytes of `word(i)` for each i below `count`.
template <class Word>
void encode_words(Index count, Index width, Word word, Buffer<char>& bytes) {
  bytes.resize(count * width);
  with_unsigned(static_cast<int>(width), [&]<class Stored>(Stored) {
    for (Index i = 0; i < count; ++i) {
      const auto stored = static_cast<Stored>(word(i));
      std::memcpy(&bytes[i * sizeof stored], &stored, sizeof stored);
    }
  });
}

bool values_fit_floats(const EntryView& view) {
  std::atomic<bool> fit{true};
  parallel_ranges(view.count, piece_size, [&](Range range) {
    if (!fit) return;
    Entries entries;
    view.read(range, entries);
    if (!all_singles(entries.values)) fit = false;
  });
  return fit;
}

/// In the narrowest widths that lose nothing, as SPLATT itself writes.
void write_splatt_binary(const EntryView& view, ByteSink& sink) {
  const Index index_width =
      std::max(view.count, std::ranges::max(view.sizes)) <= UINT32_MAX ? 4 : 8;
  const Index value_width = values_fit_floats(view) ? 4 : 8;
  const auto write_words = [&](const std::vector<Index>& words, Index width) {
    Buffer<char> bytes;
    encode_words(
        words.size(), width, [&](Index i) { return words[i]; }, bytes);
    sink.write({bytes.data(), bytes.size()});
  };
  write_words({0}, 4);
  write_words({index_width, value_width}, 8);
  write_words({view.sizes.size()}, index_width);
  write_words(view.sizes, index_width);
  write_words({view.count}, index_width);

  for (std::size_t mode = 0; mode < view.sizes.size(); ++mode) {
    write_pieces(view, sink, [&](const Entries& entries, Buffer<char>& bytes) {
      const auto index = [&](Index i) { return entries.coordinates[mode][i]; };
      encode_words(entries.size(), index_width, index, bytes);
    });
  }
  write_pieces(view, sink, [&](const Entries& entries, Buffer<char>& bytes) {
    const auto bits = [&](Index i) -> Index {
      if (value_width == 8) return std::bit_cast<Index>(entries.values[i]);
      return std::bit_cast<std::uint32_t>(static_cast<float>(entries.values[i]));
    };
    encode_words(entries.size(), value_width, bits, bytes);
  });
}

}  // namespace

void write_entry_lines(const EntryView& view, ByteSink& sink) {
  write_pieces(view, sink, encode_lines);
}

void write_extended_header(const EntryView& view, ByteSink& sink) {
  sink.write(fmt::format("{} {}\n{}\n", view.sizes.size(), view.count, fmt::join(view.sizes, " ")));
}

void write_tensor(const EntryView& view, FileForm form, ByteSink& sink) {
  if (std::ranges::max(view.sizes) > largest_index) {
    throw InputError("a size is 2^63, which is too large to write in a file");
  }
  if (view.is_complex && (form == FileForm::frostt || form == FileForm::splatt)) {
    throw InputError("the values are complex, which only .mtx, .ttx and .npz files can hold");
  }
  if (form == FileForm::splatt) return write_splatt_binary(view, sink);
  if (form == FileForm::npz) return write_npz(view, sink);
  if (form != FileForm::frostt) {
    sink.write(fmt::format("%%MatrixMarket {} coordinate {} general\n{} {}\n",
                           form == FileForm::matrix_market ? "matrix" : "tensor",
                           view.is_complex ? "complex" : "real", fmt::join(view.sizes, " "),
                           view.count));
  }
  write_entry_lines(view, sink);
}

void require_disk_space(const EntryView& view, const std::string& path) {
  if (path == "-" || compression_of(path) != Compression::none) return;
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (fs::exists(path, unknown) && !fs::is_regular_file(path, unknown)) return;
  const auto free_bytes =
      static_cast<double>(fs::space(fs::absolute(path).parent_path(), unknown).available);
  const double least =
      static_cast<double>(view.count) * 2 * static_cast<double>(view.sizes.size() + 1);
  if (least <= free_bytes) return;
  throw ResourceError(fmt::format("{}: {} entries need over {}, but {} is free", path,
                                  with_commas(view.count), human_bytes(least),
                                  human_bytes(free_bytes)));
}

}  // namespace spbench
