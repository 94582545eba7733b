#include "formats/coo/coo.hpp"

#include "formats/triplet.hpp"

namespace spbench {

Format coo_format() {
  constexpr RowStorage ids = RowStorage::id_an_entry;
  return {
      .name = "coo",
      .summary = "a row, a column and a value for each entry",
      .in_default_sweep = true,
      .bytes_needed = [](const Matrix& matrix,
                         const Problem& problem) { return triplet_bytes(matrix, problem, ids); },
      .variants = {
          {.name = "segmented",
           .summary = "equal entries a thread, summed by runs of equal rows",
           .pack = triplet_packer(
               {ids, cut_entries_evenly, "formats/coo/segmented.kernel.hpp", "CooSegmented"})},
          {.name = "serial",
           .summary = "entry by entry, as TensorFlow's CPU kernel",
           .pack = triplet_packer(
               {ids, cut_entries_evenly, "formats/coo/serial.kernel.hpp", "CooSerial"}),
           .serial = true},
      }};
}

}  // namespace spbench
