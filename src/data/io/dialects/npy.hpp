// NumPy's .npy: a Python dictionary with the type and the shape, and then the elements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/io/bytes/byte_source.hpp"
#include "data/io/dialects/compressed_arrays.hpp"

namespace spbench {

bool looks_like_npy(std::string_view head);

struct NpyLayout {
  std::vector<Index> shape;
  bool is_column_major = false;
  Index count = 1;

  /// The coordinates of the elements that are stored in `range`, an array for each axis.
  void read_coordinates(Range range, std::vector<Buffer<Index>>& coordinates) const;
};

/// Reads one array. It goes piece by piece, so that a false shape meets the end of the data before
/// it costs memory. Everything here throws BadInput.
class NpyReader {
 public:
  /// Reads the header.
  explicit NpyReader(ByteSource& source);

  const NpyLayout& layout() const { return layout_; }

  // One of these reads the elements.
  IndexArray read_indices();
  PackedNumbers read_numbers();
  std::string read_word();

 private:
  void read_type(std::string_view descriptor);
  template <class Body>
  void for_each_piece(Body body);

  ByteSource& source_;
  NpyLayout layout_;
  std::string descriptor_;
  char kind_ = 'f';
  Index width_ = 8;
  bool is_big_endian_ = false;
};

/// A whole .npy file as a tensor that has every element.
LoadedTensor read_dense_npy(ByteSource& source);

/// All that comes before the elements. `descriptor` is NumPy's name of a type, as "<f8".
std::string npy_header(std::string_view descriptor, const std::vector<Index>& shape);

std::string npy_descriptor(Dtype dtype);

}  // namespace spbench
