// The arrays of CSR and CSC, as Rutherford-Boeing, SciPy and DLMC store them.
#pragma once

#include "data/io/dialects/symmetry.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Values that were read piece by piece, each piece in its narrowest form.
struct PackedNumbers {
  ValueArray values;
  ValueArray extras;  ///< As in Numbers. It is empty, or as long as `values`.
  bool is_complex = false;
  bool all_finite = true;

  void append(const Numbers& numbers);
  void append(PackedNumbers later);
  void read(Range range, Numbers& numbers) const;
  void release(Range range);
};

struct CompressedArrays {
  std::size_t major_mode = 0;  ///< 0 for CSR and 1 for CSC.
  Index base = 0;              ///< Of the indices. The offsets count from `offset_base`.
  Index offset_base = 0;
  IndexArray offsets{};
  IndexArray indices{};
  PackedNumbers numbers{};  ///< If there are none, every value is 1.
  Symmetry symmetry = Symmetry::general;
  Index symmetry_line = 0;
};

/// Throws BadInput unless the offsets rise from `base` and cover exactly `count` entries.
void check_offsets(const IndexArray& offsets, Index base, Index count);

/// Throws BadInput unless every index, counted from `base`, is inside the size of `mode`.
void check_indices(const IndexArray& indices, Index base, const std::vector<Index>& sizes,
                   std::size_t mode);

/// Checks the arrays against the shape, and frees them as it makes the entries. Throws BadInput.
LoadedTensor expand(CompressedArrays arrays, std::vector<Index> sizes);

}  // namespace spbench
