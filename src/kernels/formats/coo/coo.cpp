#include "kernels/formats/coo/coo.hpp"

#include "kernels/formats/triplet.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {

Format coo_format() {
  const auto planner = [](const char* header, const char* name) {
    return triplet_planner(RowStorage::id_an_entry, cut_entries_evenly,
                           triplet_kernel(header, name));
  };
  const Planner segmented = planner("kernels/formats/coo/segmented.kernel.hpp", "CooSegmented");
  const Planner serial = planner("kernels/formats/coo/serial.kernel.hpp", "CooSerial");
  return {.name = "coo",
          .summary = "a row, a column and a value for each entry",
          .in_default_sweep = true,
          .can_replace_matrix = true,
          .variants = {
              {.name = "segmented",
               .summary = "threads get equal numbers of entries, and sum those of each row",
               .kernels = product_kernels(segmented)},
              {.name = "serial",
               .summary = "one entry at a time, like TensorFlow's CPU kernel",
               .kernels = product_kernels(serial),
               .serial = true},
          }};
}

}  // namespace spbench
