#include "kernels/primitives/mul/packing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernels/formats/linked_kernel.hpp"
#include "kernels/primitives/mul/broadcast.hpp"
#include "kernels/primitives/mul/mul.kernel.hpp"

namespace spbench {
namespace {

struct MulFacts {
  kernel::MulSteps steps;  ///< First, where the compiled kernels look.
  bool operand_is_conjugated;
};

MulFacts facts_for(const Matrix& matrix, const Problem& problem) {
  kernel::MulSteps steps{matrix.columns.count, 1};
  if (full_operand_is_by_columns(problem)) steps = {1, matrix.rows.count};
  if (broadcast_of(problem) == Broadcast::row) steps = {0, 1};
  if (broadcast_of(problem) == Broadcast::column) steps = {1, 0};
  return {steps, problem.operand_is_conjugated()};
}

template <class T, class Stored>
struct MulReference {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const kernel::Triplet<T, Stored> csr(arguments);
    const auto [steps, conjugates] = *static_cast<const MulFacts*>(arguments.facts);
    const auto* operand = static_cast<const T*>(arguments.operand);
    for (Index row = 0; row < arguments.cuts[1].row; ++row) {
      for (Index entry = csr.rows[row]; entry < csr.rows[row + 1]; ++entry) {
        const T factor = operand[row * steps.row + csr.columns[entry] * steps.column];
        static_cast<T*>(arguments.result)[entry] =
            multiply_add(csr.values[entry], factor, conjugates, T{});
      }
    }
  }

  static constexpr kernel::Phases phases{{multiply}};
};

class PackedForMul : public PackedTriplet {
 public:
  PackedForMul(const Matrix& matrix, const Problem& problem, RowStorage row_storage, CutRule cut,
               bool is_reference)
      : PackedTriplet(matrix, problem, row_storage, cut, {}),
        has_offsets_(row_storage == RowStorage::offset_a_row),
        is_reference_(is_reference),
        // As many bytes again are read, and compete for the cache.
        streams_(!is_reference && problem.result_outgrows_caches(2 * matrix.nnz())),
        facts_(facts_for(matrix, problem)) {
    if (!is_reference)
      mark_read(broadcast_of(problem) != Broadcast::row,
                broadcast_of(problem) != Broadcast::column);
  }

  Workspace workspace() const override {
    const Index rows = broadcast_of(problem()) == Broadcast::row ? 1 : matrix().rows.count;
    return {.operand_rows = static_cast<double>(rows), .result_has_entries = true};
  }

  std::string detail() const override {
    return fmt::format("{} {}", streams_ ? "stream=on" : "", prefetches() ? "prefetch=on" : "");
  }
  const void* facts(std::size_t /*mode*/) const override { return &facts_; }

  KernelCode code() const override {
    if (is_reference_) return linked_code<MulReference>(problem(), index_bits());
    const Broadcast broadcast = broadcast_of(problem());
    const char* shape = broadcast == Broadcast::none  ? "full"
                        : broadcast == Broadcast::row ? "row"
                                                      : "column";
    return {{"kernels/primitives/mul/mul.kernel.hpp"},
            fmt::format("Mul<Case, U{}, Settings>", index_bits()),
            {{"has_offsets", has_offsets_},
             {"operand", fmt::format("MulOperand::{}", shape)},
             {"conjugates", facts_.operand_is_conjugated},
             {"streams", streams_},
             {"prefetches", prefetches()},
             {"reach", fmt::format("Size{{{}}}", reach())}}};
  }

 private:
  /// A column is read in order, which the hardware foresees.
  bool prefetches() const {
    const double elements = workspace().operand_rows * static_cast<double>(matrix().columns.count);
    return !is_reference_ && broadcast_of(problem()) != Broadcast::column &&
           elements * static_cast<double>(problem().element_bytes()) >
               static_cast<double>(2 * problem().cache(2));
  }

  /// About twice the mean row length. A full operand waits for memory, and gains nothing from it.
  Index reach() const {
    constexpr Index longest = 64;
    if (!has_offsets_ || broadcast_of(problem()) != Broadcast::column) return longest;
    const Index mean = divide_up(matrix().nnz(), std::max<Index>(matrix().rows.count, 1));
    return std::min(std::bit_ceil(2 * mean), longest);
  }

  bool has_offsets_;
  bool is_reference_;
  bool streams_;
  MulFacts facts_;
};

}  // namespace

Planner mul_planner(RowStorage row_storage, CutRule cut) {
  return [=](const SparseInput& input, const Problem& problem, const Team&) {
    return std::make_unique<PackedForMul>(input.matrix, problem, row_storage, cut, false);
  };
}

Planner mul_reference_planner() {
  return [](const SparseInput& input, const Problem& problem, const Team&) {
    return std::make_unique<PackedForMul>(input.matrix, problem, RowStorage::offset_a_row,
                                          cut_rows_evenly, true);
  };
}

}  // namespace spbench
