// The entries must be sorted and without duplicates for both of these.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/io/write/write_tensor.hpp"

namespace spbench {

/// COO arrays, which scipy.sparse.load_npz reads. For another order than 2, pydata/sparse does too.
void write_npz(const EntryView& view, ByteSink& sink);

/// A dense array of the view's shape, with zeros where it has no entry. A shape of no modes gives
/// one number. Throws InputError if it would be a huge file of almost nothing but zeros.
void write_dense_npy(const EntryView& view, Dtype dtype, ByteSink& sink);

struct NamedArray {
  std::string name;
  std::vector<Index> shape;
  Buffer<double> elements;  ///< Row-major.
};

/// Dense arrays, as numpy.savez writes them.
void write_dense_npz(std::span<const NamedArray> arrays, ByteSink& sink);

}  // namespace spbench
