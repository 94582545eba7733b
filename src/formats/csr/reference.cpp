#include "formats/csr/reference.hpp"

#include "formats/kernel/triplet.hpp"
#include "formats/triplet.hpp"

namespace spbench {
namespace {

/// What a compiled kernel has as constants.
struct DenseSteps {
  Index k;
  bool operand_by_columns;
  bool operand_is_conjugated;
  bool result_by_columns;
};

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

template <class T, class Stored>
struct CsrReference {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const kernel::Triplet<T, Stored> csr(arguments);
    const DenseSteps dense = *static_cast<const DenseSteps*>(arguments.facts);
    const Index step = dense.operand_by_columns ? 1 : dense.k;
    const Index rows = arguments.result_rows;
    for (Index row = 0; row < rows; ++row) {
      for (Index c = 0; c < dense.k; ++c) {
        const T* operand = static_cast<const T*>(arguments.operand);
        const Index first = dense.operand_by_columns ? c * arguments.operand_rows : c;
        T sum{};
        for (Index entry = csr.rows[row]; entry < csr.rows[row + 1]; ++entry) {
          sum = multiply_add(csr.values[entry], operand[first + csr.columns[entry] * step],
                             dense.operand_is_conjugated, sum);
        }
        static_cast<T*>(
            arguments.result)[dense.result_by_columns ? c * rows + row : row * dense.k + c] = sum;
      }
    }
  }

  static constexpr kernel::Phases phases{{multiply}};
};

KernelCode reference_code(const Problem& problem, Index index_bits) {
  KernelCode code;
  code.built_in = with_element(problem.dtype, [&]<class T>(T) {
    return index_bits == 32 ? &CsrReference<T, std::uint32_t>::phases
                            : &CsrReference<T, std::uint64_t>::phases;
  });
  return code;
}

class PackedReference : public PackedTriplet {
 public:
  PackedReference(const Matrix& matrix, const Problem& problem)
      : PackedTriplet(matrix, problem, RowStorage::offset_a_row, cut_rows_evenly, reference_code),
        steps_{problem.k, problem.operand_by_columns(), problem.operand_is_conjugated(),
               problem.result_by_columns()} {}

  const void* facts() const override { return &steps_; }

 private:
  DenseSteps steps_;
};

}  // namespace

std::unique_ptr<PackedMatrix> plan_reference(const Matrix& matrix, const Problem& problem,
                                             const Team& /*team*/) {
  return std::make_unique<PackedReference>(matrix, problem);
}

}  // namespace spbench
