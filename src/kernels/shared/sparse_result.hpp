// The result of a kernel that also finds its structure.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// CSR from 0. A kernel points it at arrays that last until its next call.
struct SparseResult {
  const void* offsets = nullptr;
  const void* columns = nullptr;
  void* values = nullptr;
  int offset_bits = 64;
  int index_bits = 32;
  bool keeps_structure = false;  ///< The call only computes the values of the last result again.

  // spbench's own kernels have their arrays allocated by these, in this order. The first also frees
  // the last result.
  void (*allocate_offsets)(SparseResult& result) = nullptr;
  void (*allocate_entries)(SparseResult& result, Size count) = nullptr;
  bool lacks_memory = false;  ///< If so, the rest of the call does nothing.

  static SparseResult& of(const Arguments& arguments) {
    return *static_cast<SparseResult*>(arguments.result);
  }
  Size* own_offsets() const { return static_cast<Size*>(const_cast<void*>(offsets)); }
  U32* own_columns() const { return static_cast<U32*>(const_cast<void*>(columns)); }
  bool needs_structure() const { return !keeps_structure && !lacks_memory; }
};

/// Two unsigned shorts would be multiplied as ints, which must not overflow.
template <class T>
[[gnu::always_inline]] inline T wrapping_product(T a, T b) {
  return static_cast<T>(static_cast<decltype(a + 0U)>(a) * b);
}

}  // namespace spbench::kernel
