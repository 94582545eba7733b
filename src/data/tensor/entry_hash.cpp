#include "data/tensor/entry_hash.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

Buffer<Index> hash_coordinates(const Entries& entries) {
  Buffer<Index> hashes(entries.size(), 0);
  for (const auto& mode : entries.coordinates) {
    for (Index i = 0; i < hashes.size(); ++i) hashes[i] = scramble(hashes[i] ^ mode[i]);
  }
  return hashes;
}

}  // namespace

std::string fingerprint(const Matrix& matrix, const Processes& processes) {
  std::atomic<Index> total{0};
  parallel_ranges(matrix.nnz(), piece_size, [&](Range piece) {
    Entries entries;
    Index sum = 0;
    for_each_batch(piece, [&](Range range) {
      matrix.read_entries(range, entries);
      const Buffer<Index> hashes = hash_coordinates(entries);
      for (Index i = 0; i < hashes.size(); ++i) {
        const Index hash = scramble(hashes[i] ^ std::bit_cast<Index>(entries.values[i]));
        sum += matrix.is_complex ? scramble(hash ^ std::bit_cast<Index>(entries.extras[i])) : hash;
      }
    });
    total += sum;
  });
  Index hash = processes.sum(total.load());
  for (const Index size : matrix.sizes) hash = scramble(hash ^ size);
  return fmt::format("{:016x}", hash);
}

void replace_values(Matrix& matrix, Values values, std::uint64_t seed) {
  if (values == Values::file) return;
  if (values == Values::log1p) {
    if (matrix.is_complex)
      throw InputError("--values log1p needs real values, and these are complex");
    if (const auto value = find_value(matrix.values, [](double v) { return v <= -1; }))
      throw InputError(fmt::format("--values log1p needs values above -1, and one is {}", *value));
  }
  std::vector<PackedValues> pieces(divide_up(matrix.nnz(), piece_size));
  parallel_ranges(matrix.nnz(), piece_size, [&](Range range) {
    Entries entries;
    if (values == Values::ones) {
      entries.values.assign(range.size(), 1.0);
    } else if (values == Values::log1p) {
      matrix.read_entries(range, entries);
      for (double& value : entries.values) value = std::log1p(value);
    } else {
      matrix.read_entries(range, entries);
      std::ranges::transform(hash_coordinates(entries), entries.values.begin(), [&](Index hash) {
        return to_signed_unit(scramble(hash ^ scramble(seed)));
      });
    }
    pieces[range.begin / piece_size] = PackedValues(entries.values);
  });
  matrix.values = ValueArray(std::move(pieces));
  matrix.extras = {};
  matrix.is_complex = false;
}

}  // namespace spbench
