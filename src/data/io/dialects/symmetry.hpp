// A file that declares a symmetry lists one entry of each pair, and the reader adds the other.
#pragma once

#include <vector>

#include "data/tensor/entries.hpp"

namespace spbench {

enum class Symmetry { general, symmetric, skew, hermitian };

/// The sides of the diagonal on which a file lists entries.
struct Triangles {
  bool lower = false;
  bool upper = false;
};

/// Throws BadInput, which blames `line`, if the shape does not suit the symmetry.
void require_square(Symmetry symmetry, const std::vector<Index>& sizes, Index line);

/// Throws BadInput if entry `i` is one that a skew-symmetric matrix cannot have.
void check_skew_diagonal(const Entries& entries, Index i);

/// Puts after each entry off the diagonal its mirror image.
Triangles mirror(Entries& entries, Symmetry symmetry);

}  // namespace spbench
