// Synthetic tensors by the fill letters of TACO's command line.
#pragma once

#include <optional>

#include "base/choices.hpp"
#include "data/io/write/write_tensor.hpp"

namespace spbench {

inline constexpr Index sparse_permille = 70;
inline constexpr Index hypersparse_permille = 5;

enum class TensorFill { ones, dense, shuffled, sparse, hypersparse, columns, rows, mesh, blocks };

inline Choices<TensorFill> choices(TensorFill /*tag*/) {
  using enum TensorFill;
  return {{"u", ones},    {"d", dense}, {"r", shuffled}, {"s", sparse}, {"h", hypersparse},
          {"v", columns}, {"l", rows},  {"f", mesh},     {"b", blocks}};
}

/// `count`, if given, is the exact number of entries. Throws InputError.
EntryView filled_tensor(const std::vector<Index>& sizes, TensorFill fill,
                        std::optional<Index> count, Index seed);

}  // namespace spbench
