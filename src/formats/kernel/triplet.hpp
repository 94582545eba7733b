#pragma once

#include "formats/kernel/abi.hpp"

namespace spbench::kernel {

/// The three plain arrays of COO and of CSR.
struct TripletView {
  const void* rows;  ///< COO has each entry's row here, and CSR each row's offset.
  const void* columns;
  const void* values;
  Size k;  ///< For a built-in kernel, which cannot have it as a constant.
};

/// A call's arrays, with their types.
template <class T, class Index>
struct Triplet {
  const Index* rows;
  const Index* columns;
  const T* values;
  const T* operand;
  T* result;

  explicit Triplet(const Arguments& arguments)
      : Triplet(*static_cast<const TripletView*>(arguments.matrix), arguments) {}

 private:
  Triplet(const TripletView& view, const Arguments& arguments)
      : rows(static_cast<const Index*>(view.rows)),
        columns(static_cast<const Index*>(view.columns)),
        values(static_cast<const T*>(view.values)),
        operand(static_cast<const T*>(arguments.operand)),
        result(static_cast<T*>(arguments.result)) {}
};

}  // namespace spbench::kernel
