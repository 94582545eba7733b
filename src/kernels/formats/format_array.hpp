#pragma once

#include <span>

#include "data/tensor/matrix.hpp"
#include "kernels/shared/abi.hpp"

namespace spbench {

/// One array of a packed matrix. It knows its size before it is allocated, and of its elements only
/// their width.
class FormatArray {
 public:
  /// The count is a double since that of a hopeless plan can pass 2^64.
  FormatArray(double count, Index width) : count_(count), width_(width) {}

  double bytes() const { return count_ * static_cast<double>(width_); }
  Index count() const { return static_cast<Index>(count_); }
  Index width() const { return width_; }

  /// False for an array that the format must keep but its kernel does not read.
  bool is_read = true;

  void allocate() { storage_ = Bytes(count() * width_); }
  kernel::ArrayView view() const { return {storage_.as(), count()}; }
  std::span<const std::byte> contents() const { return storage_.span(); }

  template <class T = void>
  T* at(Index position) {
    return static_cast<T*>(static_cast<void*>(storage_.as<std::byte>() + position * width_));
  }

  void zero(Range range);
  /// Copies elements of this array's width, from position `first` on.
  void copy(const void* source, Index count, Index first);
  /// Element i of `source` goes to `targets[i]`.
  void scatter(const void* source, std::span<const Index> targets);

  // For arrays of indices, which keep the low bytes of each. The first two take 4 or 8 bytes only.
  Index index(Index position) const;
  void set_index(Index position, Index index) {
    if (width_ == 4) {
      storage_.as<std::uint32_t>()[position] = static_cast<std::uint32_t>(index);
    } else {
      storage_.as<Index>()[position] = index;
    }
  }
  void store_indices(std::span<const Index> indices, Index first);
  void scatter_indices(std::span<const Index> indices, std::span<const Index> targets);

  /// For arrays of values: the matrix's entry `first_entry + i` goes to `targets[i]`.
  void scatter_values(const Matrix& matrix, Dtype dtype, Index first_entry,
                      std::span<const Index> targets);

 private:
  double count_;
  Index width_;
  Bytes storage_;
};

/// Calls `body` with a zero of a plain type that is `bytes` wide: 1, 2, 4, 8 or 16.
template <class Body>
void with_width(Index bytes, Body body) {
  struct Pair {
    Index first;
    Index second;
  };
  if (bytes == sizeof(Pair)) return body(Pair{});
  with_unsigned(static_cast<int>(bytes), body);
}

}  // namespace spbench
