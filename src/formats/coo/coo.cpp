#include "formats/coo/coo.hpp"

#include "formats/triplet.hpp"

namespace spbench {

Format coo_format() {
  const auto planner = [](const char* header, const char* name) {
    return triplet_planner(RowStorage::id_an_entry, cut_entries_evenly,
                           triplet_kernel(header, name));
  };
  return {.name = "coo",
          .summary = "a row, a column and a value for each entry",
          .in_default_sweep = true,
          .can_replace_matrix = true,
          .variants = {
              {.name = "segmented",
               .summary = "equal entries a thread, summed by runs of equal rows",
               .plan = planner("formats/coo/segmented.kernel.hpp", "CooSegmented")},
              {.name = "serial",
               .summary = "entry by entry, as TensorFlow's CPU kernel",
               .plan = planner("formats/coo/serial.kernel.hpp", "CooSerial"),
               .serial = true},
          }};
}

}  // namespace spbench
