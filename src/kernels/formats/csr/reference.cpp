#include "kernels/formats/csr/reference.hpp"

#include "kernels/formats/linked_kernel.hpp"
#include "kernels/formats/triplet.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench {
namespace {

/// What a compiled kernel has as constants.
struct DenseSteps {
  Index k;
  bool operand_by_columns;
  bool operand_is_conjugated;
  bool result_by_columns;
};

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

class PackedReference : public PackedTriplet {
 public:
  PackedReference(const Matrix& matrix, const Problem& problem)
      : PackedTriplet(matrix, problem, RowStorage::offset_a_row, cut_rows_evenly,
                      linked_code<CsrReference>),
        steps_{problem.k, problem.operand_by_columns(), problem.operand_is_conjugated(),
               problem.result_by_columns()} {}

  const void* facts(std::size_t /*mode*/) const override { return &steps_; }

 private:
  DenseSteps steps_;
};

}  // namespace

std::unique_ptr<Packed> plan_reference(const SparseInput& input, const Problem& problem,
                                       const Team& /*team*/) {
  return std::make_unique<PackedReference>(input.matrix, problem);
}

}  // namespace spbench
