// For the kernels that are linked into the program, on the standard library's types.
#pragma once

#include "kernels/formats/packed_matrix.hpp"

namespace spbench {

template <class T>
T multiply_add(T a, T x, bool conjugates_x, T sum) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<Index>(a) * static_cast<Index>(x) + static_cast<Index>(sum));
  } else if constexpr (ComplexElement<T>) {
    if (conjugates_x) x = std::conj(x);
    // The library's product would also try to recover infinities, which no other kernel does.
    return sum + a.real() * x + a.imag() * T(-x.imag(), x.real());
  } else {
    return sum + a * x;
  }
}

/// `Kernel` is a template over the element and the index type.
template <template <class, class> class Kernel>
KernelCode linked_code(const Problem& problem, Index index_bits) {
  KernelCode code;
  code.linked_phases = with_element(problem.dtype, [&]<class T>(T) {
    return index_bits == 32 ? &Kernel<T, std::uint32_t>::phases : &Kernel<T, std::uint64_t>::phases;
  });
  return code;
}

}  // namespace spbench
