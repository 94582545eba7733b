#include "formats/csr/csr.hpp"

#include "core/dtype.hpp"
#include "formats/kernel/triplet.hpp"
#include "formats/triplet.hpp"

namespace spbench {
namespace {

/// The kernel that needs no compiler. It is timed and checked like any other; the answer that all
/// are checked against comes from bench/check.cpp.
template <class T, class Stored>
struct CsrReference {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const kernel::Triplet<T, Stored> csr(arguments);
    const Index k = static_cast<const kernel::TripletView*>(arguments.matrix)->k;
    for (Index row = 0; row < arguments.cuts[1].row; ++row) {
      for (Index column = 0; column < k; ++column) {
        T sum = 0;
        for (Index entry = csr.rows[row]; entry < csr.rows[row + 1]; ++entry) {
          sum += csr.values[entry] * csr.operand[csr.columns[entry] * k + column];
        }
        csr.result[row * k + column] = sum;
      }
    }
  }

  static constexpr kernel::Phases phases{{multiply}};
};

const kernel::Phases* reference_phases(Dtype dtype, int index_bytes) {
  return with_element(dtype, [&]<class T>(T) {
    return index_bytes == 4 ? &CsrReference<T, std::uint32_t>::phases
                            : &CsrReference<T, std::uint64_t>::phases;
  });
}

}  // namespace

Format csr_format() {
  constexpr RowStorage offsets = RowStorage::offset_a_row;
  constexpr std::string_view rows_header = "formats/csr/rows.kernel.hpp";
  return {.name = "csr",
          .summary = "compressed sparse rows",
          .in_default_sweep = true,
          .bytes_needed =
              [](const Matrix& matrix, const Problem& problem) {
                return triplet_bytes(matrix, problem, offsets);
              },
          .variants = {
              {.name = "rows",
               .summary = "the textbook loop, rows split evenly",
               .pack = triplet_packer({offsets, cut_rows_evenly, rows_header, "CsrRows"})},
              {.name = "balanced",
               .summary = "whole rows, equal entries a thread",
               .pack = triplet_packer({offsets, cut_between_rows, rows_header, "CsrRows"})},
              {.name = "merge",
               .summary = "merge path: equal rows plus entries a thread",
               .pack = triplet_packer(
                   {offsets, cut_merge_path, "formats/csr/merge.kernel.hpp", "CsrMerge"})},
              {.name = "reference",
               .summary = "a plain loop that needs no compiler",
               .pack = triplet_packer({offsets, cut_rows_evenly, {}, {}, reference_phases}),
               .serial = true,
               .built_in = true},
          }};
}

}  // namespace spbench
