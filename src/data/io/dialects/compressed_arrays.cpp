#include "data/io/dialects/compressed_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/both_triangles.hpp"

namespace spbench {
namespace {

void pad_with_zeros(ValueArray& array, Index size) {
  const auto append = [&](Range range) {
    array.append(PackedValues(Buffer<double>(range.size(), 0)));
  };
  for_each_batch({array.size(), size}, append, piece_size);
}

/// The last row or column whose entries start at or before `entry`.
Index major_of(const CompressedArrays& arrays, Index entry) {
  return first_where({0, arrays.offsets.size()},
                     [&](Index i) { return arrays.offsets[i] > entry + arrays.offset_base; }) -
         1;
}

void read_majors(const CompressedArrays& arrays, Range range, Buffer<Index>& majors) {
  majors.resize(range.size());
  Buffer<Index> ends;
  Index filled = 0;
  const Range all{major_of(arrays, range.begin), major_of(arrays, range.end - 1) + 1};
  for_each_batch(all, [&](Range batch) {
    arrays.offsets.read({batch.begin + 1, batch.end + 1}, ends);
    for (Index i = 0; i < batch.size(); ++i) {
      const Index end = std::min(ends[i] - arrays.offset_base, range.end) - range.begin;
      while (filled < end) majors[filled++] = batch.begin + i;
    }
  });
}

}  // namespace

void PackedNumbers::append(const Numbers& numbers) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  PackedNumbers piece;
  piece.values.append(PackedValues(numbers.values));
  piece.extras.append(PackedValues(numbers.extras));
  piece.all_finite = std::ranges::all_of(numbers.values, is_finite) &&
                     std::ranges::all_of(numbers.extras, is_finite);
  append(std::move(piece));
}

void PackedNumbers::append(PackedNumbers later) {
  all_finite = all_finite && later.all_finite;
  if (later.extras.size() > 0) pad_with_zeros(extras, values.size());
  for (PackedValues& piece : std::move(later.values).take_pieces()) values.append(std::move(piece));
  for (PackedValues& piece : std::move(later.extras).take_pieces()) extras.append(std::move(piece));
  if (extras.size() > 0) pad_with_zeros(extras, values.size());
}

void PackedNumbers::read(Range range, Numbers& numbers) const {
  numbers.is_complex = is_complex;
  values.read(range, numbers.values);
  numbers.extras.clear();
  if (extras.size() > 0) extras.read(range, numbers.extras);
}

void PackedNumbers::release(Range range) {
  values.release(range);
  extras.release(range);
}

void check_offsets(const IndexArray& offsets, Index base, Index count) {
  if (offsets[0] != base || offsets[offsets.size() - 1] != base + count) {
    throw BadInput(fmt::format(
        "the offsets run from {} to {}, but for {} they must run from {} to {}", offsets[0],
        offsets[offsets.size() - 1], counted(count, "entry", "entries"), base, base + count));
  }
  Buffer<Index> batch;
  for_each_batch({0, offsets.size() - 1}, [&](Range range) {
    offsets.read({range.begin, range.end + 1}, batch);
    const auto fall = std::ranges::is_sorted_until(batch);
    if (fall != batch.end())
      throw BadInput(
          fmt::format("the offset {} follows {}, but offsets never fall", *fall, fall[-1]));
  });
}

void check_indices(const IndexArray& indices, Index base, const std::vector<Index>& sizes,
                   std::size_t mode) {
  for (const PackedInts& piece : indices.pieces()) {
    if (piece.min() >= base && piece.max() - base < sizes[mode]) continue;
    throw BadInput(fmt::format("the index {} in mode {}, counted from {}, is outside the shape {}",
                               piece.min() < base ? piece.min() : piece.max(), mode_label(mode),
                               base, shape_text(sizes)));
  }
}

LoadedTensor expand(CompressedArrays arrays, std::vector<Index> sizes) {
  const std::size_t major = arrays.major_mode;
  const Index count = arrays.indices.size();
  require_square(arrays.symmetry, sizes, arrays.symmetry_line);
  check_offsets(arrays.offsets, arrays.offset_base, count);
  check_indices(arrays.indices, arrays.base, sizes, 1 - major);
  if (count > 0 && major_of(arrays, count - 1) >= sizes[major]) {
    throw BadInput(fmt::format("an index in mode {} is outside the shape {}", mode_label(major),
                               shape_text(sizes)));
  }
  std::atomic<bool> has_lower{false};
  std::atomic<bool> has_upper{false};
  const auto read = [&](Range range, Entries& entries) {
    read_majors(arrays, range, entries.coordinates[major]);
    arrays.indices.read(range, entries.coordinates[1 - major]);
    for (Index& index : entries.coordinates[1 - major]) index -= arrays.base;
    if (arrays.numbers.values.size() == 0) {
      entries.values.assign(range.size(), 1);
    } else {
      arrays.numbers.read(range, entries);
    }
    arrays.indices.release(range);
    arrays.numbers.release(range);
    for (Index i = 0; arrays.symmetry == Symmetry::skew && i < range.size(); ++i)
      check_skew_diagonal(entries, i);
    const Triangles listed = mirror(entries, arrays.symmetry);
    if (listed.lower) has_lower = true;
    if (listed.upper) has_upper = true;
  };
  LoadedTensor loaded{
      .tensor = gather_tensor(std::move(sizes), arrays.numbers.is_complex, count, read),
      .shape_is_declared = true,
      .remarks = {}};
  memory::trim();
  if (!arrays.numbers.all_finite) loaded.remarks.push_back(not_finite_note(0));
  if (has_lower && has_upper) count_pairs_once(loaded, arrays.symmetry_line, Processes::alone());
  return loaded;
}

}  // namespace spbench
