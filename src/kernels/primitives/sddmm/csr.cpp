#include "kernels/primitives/sddmm/csr.hpp"

#include "kernels/formats/linked_kernel.hpp"
#include "kernels/formats/triplet.hpp"
#include "kernels/shared/triplet.hpp"

namespace spbench::sddmm {
namespace {

template <class T, class Stored>
struct ReferenceKernel {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const kernel::Triplet<T, Stored> csr(arguments);
    const Index k = *static_cast<const Index*>(arguments.facts);
    for (Index row = 0; row < arguments.cuts[1].row; ++row) {
      const T* u = static_cast<const T*>(arguments.stored_operands[0]) + row * k;
      for (Index entry = csr.rows[row]; entry < csr.rows[row + 1]; ++entry) {
        const T* v = static_cast<const T*>(arguments.operand) + csr.columns[entry] * k;
        T dot{};
        for (Index c = 0; c < k; ++c) dot = multiply_add(u[c], v[c], false, dot);
        static_cast<T*>(arguments.result)[entry] = multiply_add(csr.values[entry], dot, false, T{});
      }
    }
  }

  static constexpr kernel::Phases phases{{multiply}};
};

class PackedCsr : public PackedTriplet {
 public:
  PackedCsr(const Matrix& matrix, const Problem& problem, CutRule cut, const Coder& coder)
      : PackedTriplet(matrix, problem, RowStorage::offset_a_row, cut, coder) {}

  Workspace workspace() const override {
    return {.operand_rows = static_cast<double>(matrix().columns.count),
            .result_has_entries = true};
  }

  const void* facts(std::size_t /*mode*/) const override { return &problem().k; }
};

Planner csr_planner(CutRule cut, const PackedTriplet::Coder& coder) {
  return [=](const SparseInput& input, const Problem& problem, const Team&) {
    return std::make_unique<PackedCsr>(input.matrix, problem, cut, coder);
  };
}

}  // namespace

Planner rows_planner(CutRule cut) {
  return csr_planner(cut, triplet_kernel("kernels/primitives/sddmm/rows.kernel.hpp", "SddmmRows"));
}

Planner reference_planner() { return csr_planner(cut_rows_evenly, linked_code<ReferenceKernel>); }

}  // namespace spbench::sddmm
