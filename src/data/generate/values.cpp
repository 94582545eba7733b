#include "data/generate/values.hpp"

#include <cmath>

#include "base/hash.hpp"

namespace spbench::generate {
namespace {

/// At least n with probability 1 / n^2.
double count_from(Index bits) {
  constexpr double largest = 1000;
  return std::min(largest, std::floor(1 / std::sqrt((1 - to_signed_unit(bits)) / 2)));
}

double value_from(Index bits, ValueKind kind) {
  switch (kind) {
    case ValueKind::ones: return 1;
    case ValueKind::counts: return count_from(bits);
    case ValueKind::totals:
      return count_from(bits) *
             static_cast<double>(bits % 2 == 0 ? 40 : 40 + scramble(bits) % 1461);
    // Six decimals keep the file the same under every maths library.
    case ValueKind::logarithms: return std::round(std::log1p(count_from(bits)) * 1e6) / 1e6;
    default: return to_signed_unit(bits);
  }
}

Index hash_entry(const Entries& entries, Index i, ValueKind kind, Index hash) {
  if (kind == ValueKind::symmetric) {
    const auto [low, high] = std::minmax(entries.coordinates[0][i], entries.coordinates[1][i]);
    return scramble(scramble(hash ^ low) ^ high);
  }
  for (const auto& mode : entries.coordinates) hash = scramble(hash ^ mode[i]);
  return hash;
}

}  // namespace

EntryView with_values(Pattern pattern, ValueKind kind, Index seed) {
  EntryView view{pattern.sizes, pattern.count, {}};
  view.read = [pattern = std::move(pattern), kind, seed = scramble(~seed)](Range range,
                                                                           Entries& entries) {
    entries.coordinates.resize(pattern.sizes.size());
    entries.resize(range.size());
    pattern.read(range, entries, 0);
    for (Index i = 0; i < range.size(); ++i) {
      entries.values[i] = value_from(hash_entry(entries, i, kind, seed), kind);
    }
  };
  return view;
}

}  // namespace spbench::generate
