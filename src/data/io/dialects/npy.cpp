#include "data/io/dialects/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/header.hpp"
#include "data/io/text/numbers.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

std::string read_exactly(ByteSource& source, std::size_t count) {
  std::string bytes(count, '\0');
  if (source.read(bytes) < count) throw BadInput("the NumPy array is cut short within its header");
  return bytes;
}

std::string read_dictionary(ByteSource& source) {
  const std::string opening = read_exactly(source, npy_magic.size() + 2);
  if (!looks_like_npy(opening)) throw BadInput("this is not a NumPy array");
  const std::string digits = read_exactly(source, opening[npy_magic.size()] == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, digits.data(), digits.size());
  if (length > longest_line) throw BadInput("the NumPy array's header is longer than 1 MiB");
  std::string dictionary = read_exactly(source, length);
  std::ranges::replace(dictionary, '"', '\'');
  std::erase(dictionary, ' ');
  return dictionary;
}

/// The text from the key's value on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::string quoted = fmt::format("'{}':", key);
  const std::size_t start = dictionary.find(quoted);
  if (start == std::string_view::npos)
    throw BadInput(fmt::format("the NumPy array's header has no '{}'", key));
  return dictionary.substr(start + quoted.size());
}

std::vector<Index> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) throw BadInput("the NumPy array's shape is not a tuple");
  text = text.substr(1, text.find(')') - 1);
  std::vector<Index> shape;
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
    if (word.ends_with('L')) word.remove_suffix(1);  // Python 2 marks long integers so.
    shape.push_back(parse_whole(word, "size"));
  }
  return shape;
}

double decode_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 != 0 ? -size : size;
}

/// Calls `body(i, element)` with each integer, as an int64 or a uint64.
template <class Body>
void for_each_integer(std::span<const char> bytes, Index width, bool is_signed, Body body) {
  with_unsigned(static_cast<int>(width), [&]<class Word>(Word) {
    const auto* words = reinterpret_cast<const Word*>(bytes.data());
    const Index count = bytes.size() / sizeof(Word);
    if (is_signed) {
      for (Index i = 0; i < count; ++i)
        body(i, std::int64_t{static_cast<std::make_signed_t<Word>>(words[i])});
    } else {
      for (Index i = 0; i < count; ++i) body(i, Index{words[i]});
    }
  });
}

void decode_integers(std::span<const char> bytes, Index width, bool is_signed, Numbers& numbers) {
  for_each_integer(bytes, width, is_signed, [&](Index i, auto integer) {
    numbers.values[i] = static_cast<double>(integer);
    if (may_be_long_integer(numbers.values[i]) && std::in_range<std::int64_t>(integer))
      numbers.set_integer(i, static_cast<std::int64_t>(integer));
  });
}

}  // namespace

bool looks_like_npy(std::string_view head) { return head.starts_with(npy_magic); }

void NpyLayout::read_coordinates(Range range, std::vector<Buffer<Index>>& coordinates) const {
  coordinates.resize(shape.size());
  Index stride = 1;
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const std::size_t axis = is_column_major ? step : shape.size() - 1 - step;
    coordinates[axis].resize(range.size());
    for (Index i = 0; i < range.size(); ++i)
      coordinates[axis][i] = (range.begin + i) / stride % shape[axis];
    stride *= shape[axis];
  }
}

NpyReader::NpyReader(ByteSource& source) : source_(source) {
  const std::string dictionary = read_dictionary(source);
  const std::string_view type = value_of(dictionary, "descr");
  if (!type.starts_with('\''))
    throw BadInput("the NumPy array holds records, but must hold plain numbers");
  read_type(type.substr(1, type.find('\'', 1) - 1));
  layout_.is_column_major = value_of(dictionary, "fortran_order").starts_with("True");
  layout_.shape = parse_shape(value_of(dictionary, "shape"));
  for (const Index size : layout_.shape) {
    if (__builtin_mul_overflow(layout_.count, size, &layout_.count) ||
        layout_.count > largest_index)
      throw BadInput("the NumPy array has 2^63 elements or more");
  }
}

void NpyReader::read_type(std::string_view descriptor) {
  descriptor_ = descriptor;
  is_big_endian_ = descriptor.starts_with('>');
  if (descriptor.find_first_of("<>|=") == 0) descriptor.remove_prefix(1);
  kind_ = descriptor.empty() ? '?' : descriptor.front();
  if (kind_ == 'O') {
    throw BadInput(
        "the NumPy array holds pickled Python objects, which spbench does not load; save a sparse "
        "matrix with scipy.sparse.save_npz");
  }
  constexpr std::array known{"b1", "i1", "i2", "i4", "i8",  "u1", "u2", "u4", "u8",
                             "f2", "f4", "f8", "c8", "c16", "S3", "U3", "U4"};
  if (std::ranges::count(known, descriptor) == 0) kind_ = '?';
  if (kind_ != '?') width_ = parse_whole(descriptor.substr(1), "width") * (kind_ == 'U' ? 4 : 1);
}

template <class Body>
void NpyReader::for_each_piece(Body body) {
  Buffer<char> bytes;
  const auto read_piece = [&](Range range) {
    bytes.resize(range.size() * width_);
    if (source_.read(bytes) < bytes.size()) {
      throw BadInput(fmt::format("the NumPy array is cut short: it declares {}",
                                 counted(layout_.count, "element", "elements")));
    }
    const Index part = kind_ == 'c' ? width_ / 2 : width_;
    for (Index first = 0; is_big_endian_ && kind_ != 'U' && first < bytes.size(); first += part)
      std::ranges::reverse(std::span(bytes).subspan(first, part));
    body(std::span<const char>(bytes));
  };
  for_each_batch({0, layout_.count}, read_piece, piece_size);
  if (char more = 0; source_.read({&more, 1}) > 0)
    throw BadInput("the NumPy array goes on past the elements that it declares");
}

IndexArray NpyReader::read_indices() {
  if (layout_.count > 0 && kind_ != 'i' && kind_ != 'u')
    throw BadInput(
        fmt::format("the array has the type {}, but must hold integers", excerpt(descriptor_)));
  IndexArray indices;
  Buffer<Index> piece;
  for_each_piece([&](std::span<const char> bytes) {
    piece.resize(bytes.size() / width_);
    for_each_integer(bytes, width_, kind_ == 'i',
                     [&](Index i, auto integer) { piece[i] = static_cast<Index>(integer); });
    if (std::ranges::max(piece) > largest_index)
      throw BadInput(kind_ == 'i' ? "an index is negative" : "an index is 2^63 or more");
    indices.append(PackedInts(piece));
  });
  return indices;
}

PackedNumbers NpyReader::read_numbers() {
  if (std::string_view("biufc").find(kind_) == std::string_view::npos) {
    throw BadInput(
        fmt::format("spbench does not read the NumPy type {}; save it with astype(float)",
                    excerpt(descriptor_)));
  }
  PackedNumbers all;
  all.is_complex = kind_ == 'c';
  for_each_piece([&](std::span<const char> bytes) {
    Numbers numbers;
    numbers.resize(bytes.size() / width_);
    if (kind_ == 'c') {
      load_elements(width_ == 8 ? Dtype::c64 : Dtype::c128, bytes.data(), numbers.size(), numbers);
    } else if (kind_ != 'f') {
      decode_integers(bytes, width_, kind_ == 'i', numbers);
    } else if (width_ == 2) {
      for_each_integer(bytes, width_, false, [&](Index i, auto bits) {
        numbers.values[i] = decode_half(static_cast<std::uint16_t>(bits));
      });
    } else {
      load_elements(width_ == 4 ? Dtype::f32 : Dtype::f64, bytes.data(), numbers.size(), numbers);
    }
    all.append(numbers);
  });
  return all;
}

std::string NpyReader::read_word() {
  if (layout_.count != 1 || (kind_ != 'S' && kind_ != 'U'))
    throw BadInput("the array must hold the name of a format");
  std::string word;
  for_each_piece([&](std::span<const char> bytes) { word.assign(bytes.begin(), bytes.end()); });
  std::erase(word, '\0');
  return word;
}

LoadedTensor read_dense_npy(ByteSource& source) {
  NpyReader reader(source);
  NpyLayout layout = reader.layout();
  if (layout.shape.empty()) layout.shape = {1};
  checked_order(layout.shape.size());
  PackedNumbers numbers = reader.read_numbers();
  const auto read = [&](Range range, Entries& entries) {
    layout.read_coordinates(range, entries.coordinates);
    numbers.read(range, entries);
    numbers.release(range);
  };
  return {.tensor = gather_tensor(layout.shape, numbers.is_complex, layout.count, read),
          .dialect = Dialect::npz,
          .shape_is_declared = true,
          .remarks = {}};
}

std::string npy_header(std::string_view descriptor, const std::vector<Index>& shape) {
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", descriptor,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // The elements start at a multiple of 64 bytes.
  const std::size_t opening = npy_magic.size() + 4;
  const Index length = round_up(opening + dictionary.size() + 1, 64) - opening;
  dictionary.resize(length - 1, ' ');
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(length % 256) +
         static_cast<char>(length / 256) + dictionary + '\n';
}

std::string npy_descriptor(Dtype dtype) {
  const char real_kind = is_integer(dtype) ? 'i' : 'f';
  return fmt::format("<{}{}", is_complex(dtype) ? 'c' : real_kind, element_bytes(dtype));
}

}  // namespace spbench
