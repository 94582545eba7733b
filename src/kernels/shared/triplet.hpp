#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// The three plain arrays of COO and of CSR.
template <class T, class Index>
struct Triplet {
  const Index* rows;  ///< COO has each entry's row here, and CSR each row's offset.
  const Index* columns;
  const T* values;

  explicit Triplet(const Arguments& arguments)
      : rows(arguments.array<Index>(0)),
        columns(arguments.array<Index>(1)),
        values(arguments.array<T>(2)) {}
};

}  // namespace spbench::kernel
