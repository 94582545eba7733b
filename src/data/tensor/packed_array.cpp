#include "data/tensor/packed_array.hpp"

#include <array>
#include <bit>
#include <stdexcept>
#include <tuple>

#include "base/modern_cpu.hpp"
#include "base/system/parallel.hpp"

namespace spbench {
namespace {

// Adding this leaves an integer below 2^51 in the low bits of a double, in order and without the
// undefined behaviour of a cast that is out of range.
constexpr double integer_bias = 0x1.8p52;
constexpr int mantissa_bits = 52;

Index bits_of(double value) { return std::bit_cast<Index>(value); }

Index encode_integer(double value) { return bits_of(value + integer_bias); }
double decode_integer(Index code) { return std::bit_cast<double>(code) - integer_bias; }
Index encode_single(double value) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}
double decode_single(Index code) { return std::bit_cast<float>(static_cast<std::uint32_t>(code)); }

bool all_integers(std::span<const double> values) {
  Index misfit = 0;
  for (const double value : values) {
    const Index code = encode_integer(value);
    misfit |= bits_of(decode_integer(code)) ^ bits_of(value);
    misfit |= (code ^ bits_of(integer_bias)) >> mantissa_bits;
  }
  return misfit == 0;
}

std::pair<Index, Index> min_and_max(std::span<const Index> numbers) {
  Index min = numbers.front();
  Index max = min;
  for (const Index number : numbers) {
    min = std::min(min, number);
    max = std::max(max, number);
  }
  return {min, max};
}

/// Calls `body` as `with_unsigned` does.
template <class Body>
void with_offsets(int width, Body body) {
  at_full_speed([&] { with_unsigned(width, body); });
}

}  // namespace

bool all_singles(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) {
    return bits_of(decode_single(encode_single(value))) == bits_of(value);
  });
}

PackedInts::PackedInts(std::span<const Index> numbers) : size_(numbers.size()) {
  if (numbers.empty()) return;
  std::tie(min_, max_) = at_full_speed([&] { return min_and_max(numbers); });
  if (min_ == max_) return;
  width_ = bytes_to_hold(max_ - min_);
  offsets_ = Bytes(size_ * static_cast<Index>(width_));
  with_offsets(width_, [&]<class Offset>(Offset) {
    std::ranges::transform(numbers, offsets_.as<Offset>(), [min = min_](Index number) {
      return static_cast<Offset>(number - min);
    });
  });
}

PackedInts PackedInts::consecutive(Index first, Index count) {
  PackedInts packed;
  packed.size_ = count;
  packed.min_ = first;
  packed.max_ = first + count - 1;
  packed.consecutive_ = true;
  return packed;
}

Index PackedInts::operator[](Index position) const {
  Index number = 0;
  read(position, {&number, 1});
  return number;
}

void PackedInts::read(Index first, std::span<Index> numbers) const {
  if (is_released_) throw std::logic_error("a released array was read");
  const Index min = min_;
  if (consecutive_) {
    for (Index i = 0; i < numbers.size(); ++i) numbers[i] = min + first + i;
  } else if (width_ == 0) {
    std::ranges::fill(numbers, min);
  } else {
    with_offsets(width_, [&]<class Offset>(Offset) {
      const Offset* offsets = offsets_.as<Offset>() + first;
      std::transform(offsets, offsets + numbers.size(), numbers.begin(),
                     [min](Offset offset) { return min + offset; });
    });
  }
}

void PackedInts::shift(std::int64_t amount) {
  min_ += static_cast<Index>(amount);
  max_ += static_cast<Index>(amount);
}

void PackedInts::release() {
  memory::discard(offsets_.span());
  offsets_ = {};
  is_released_ = true;
}

PackedValues::PackedValues(std::span<const double> values) {
  Buffer<Index> codes(values.size());
  at_full_speed([&] {
    if (all_integers(values)) {
      form_ = Form::integer;
      std::ranges::transform(values, codes.begin(), encode_integer);
    } else if (all_singles(values)) {
      form_ = Form::single;
      std::ranges::transform(values, codes.begin(), encode_single);
    } else {
      std::ranges::transform(values, codes.begin(), bits_of);
    }
  });
  codes_ = PackedInts(codes);
}

void PackedValues::read(Index first, std::span<double> values) const {
  std::array<Index, 512> storage;
  const auto decode_batch = [&](Range batch) {
    const std::span codes(storage.data(), batch.size());
    codes_.read(first + batch.begin, codes);
    double* target = &values[batch.begin];
    switch (form_) {
      case Form::integer: std::ranges::transform(codes, target, decode_integer); break;
      case Form::single: std::ranges::transform(codes, target, decode_single); break;
      case Form::full:
        std::ranges::transform(codes, target,
                               [](Index code) { return std::bit_cast<double>(code); });
    }
  };
  for_each_batch({0, values.size()}, decode_batch, storage.size());
}

std::optional<PackedValues::Bounds> PackedValues::integer_bounds() const {
  if (form_ != Form::integer) return std::nullopt;
  return Bounds{decode_integer(codes_.min()), decode_integer(codes_.max())};
}

std::optional<PackedValues::Bounds> integer_bounds(const ValueArray& values) {
  const double first = values.size() > 0 ? values[0] : 0;
  PackedValues::Bounds all{first, first};
  for (const PackedValues& piece : values.pieces()) {
    const auto bounds = piece.integer_bounds();
    if (!bounds) return std::nullopt;
    all = {std::min(all.min, bounds->min), std::max(all.max, bounds->max)};
  }
  return all;
}

IndexArray pack_indices(std::span<const Index> numbers) {
  std::vector<PackedInts> pieces(divide_up(numbers.size(), piece_size));
  parallel_ranges(numbers.size(), piece_size, [&](Range range) {
    pieces[range.begin / piece_size] = PackedInts(numbers.subspan(range.begin, range.size()));
  });
  return IndexArray(std::move(pieces));
}

}  // namespace spbench
