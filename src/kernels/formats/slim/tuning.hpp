// Every choice that the two slim formats make, and every threshold that they make it by. For
// example, `--slim-tune bands:off+windows_a_thread:8` forbids bands and changes one threshold.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "kernels/formats/format.hpp"

namespace spbench::slim {

// docs/formats.md explains them, and a test keeps that page complete.
#define SPBENCH_SLIM_TUNING(CHOICE, THRESHOLD)                                                     \
  /* For both formats. */                                                                          \
  CHOICE(coded_values)                                                                             \
  CHOICE(repeats)                                                                                  \
  CHOICE(prefetch)                                                                                 \
  THRESHOLD(tile_share, 0.5) /* Of L2, for a panel of the operand or a tile of a factor. */        \
  /* For a matrix. */                                                                              \
  CHOICE(narrow_columns)                                                                           \
  CHOICE(panels)                                                                                   \
  CHOICE(bands)                                                                                    \
  CHOICE(tiers)                                                                                    \
  CHOICE(registers)                                                                                \
  CHOICE(popular_order)                                                                            \
  CHOICE(stream)                                                                                   \
  CHOICE(steal)                                                                                    \
  CHOICE(one_pass)                                                                                 \
  THRESHOLD(repeats_share, 0.25)       /* Of the entries, at least. */                             \
  THRESHOLD(entries_to_copy_a_row, 8)  /* What a repeat must save for each row of the result. */   \
  THRESHOLD(far_operand_caches, 2)     /* In L2s. A larger operand needs panels or prefetching. */ \
  THRESHOLD(shortest_mean_segment, 16) /* For panels, in entries. */                               \
  THRESHOLD(panel_prefetch_reads, 8) /* A panel whose lines are read less often is prefetched. */  \
  THRESHOLD(bands_share, 0.5)        /* Of a window's entries, at least. */                        \
  THRESHOLD(tier_expand_cost, 2)     /* For a vector, against scattering one row's sum. */         \
  THRESHOLD(leftover_row_cost, 8)    /* A row that fills no slice mispredicts its branches. */     \
  THRESHOLD(popular_operand_caches, 2) /* In L1s. A smaller operand keeps its order. */            \
  THRESHOLD(popular_reads, 8) /* The entries for each column that repay gathering the operand. */  \
  THRESHOLD(scattered_share, 0.1) /* Of SpMV's reads, that must miss L1 for either cure. */        \
  THRESHOLD(popular_share, 0.5)   /* Of the entries, in the most popular eighth of the columns. */ \
  THRESHOLD(windows_a_thread, 32) /* Threads get whole windows, and need enough to balance. */     \
  THRESHOLD(rows_a_window, 1024)  /* So that rows of equal length can fill slices. */              \
  THRESHOLD(unsorted_row_length, 24) /* The mean from which SpMM keeps the rows in order. */       \
  THRESHOLD(row_cost, 2)             /* Of finishing a row, in entries. */                         \
  THRESHOLD(steal_work, 1) /* Products for each byte of L1 and thread, to repay a barrier. */      \
  /* For a tensor. The cycles were fitted on a Skylake server, and only their ratios matter. */    \
  CHOICE(tiles)                                                                                    \
  CHOICE(wide_tiles)                                                                               \
  CHOICE(shared_walks)                                                                             \
  THRESHOLD(shared_walk_entries, 20000) /* Fewer do not repay a second kernel. */                  \
  THRESHOLD(tuple_cost, 3)              /* Moving a row of a partial product, in entries. */       \
  THRESHOLD(partial_bytes, 32)          /* For each entry, which is less than packing takes. */    \
  THRESHOLD(entry_cycles, 3)                                                                       \
  THRESHOLD(fibre_cycles, 10)                                                                      \
  THRESHOLD(node_cycles, 30)      /* In a tree of TTMc, whose branches are mispredicted. */        \
  THRESHOLD(l1_cycles, 2.25)      /* For reading a cache line of a row. */                         \
  THRESHOLD(l2_cycles, 3.5)       /* What a miss in L1 adds to that. */                            \
  THRESHOLD(l3_cycles, 6)         /* What a miss in L2 adds. */                                    \
  THRESHOLD(memory_cycles, 14)    /* What a miss in L3 adds. */                                    \
  THRESHOLD(write_factor, 1.2)    /* Adding to a row, against reading it. */                       \
  THRESHOLD(wide_write_factor, 2) /* The same in a wide tile, whose lines are evicted dirty. */    \
  THRESHOLD(clear_cycles, 0.25)   /* For a byte of the result. */                                  \
  THRESHOLD(copy_cycles, 16)      /* The work that repays each byte of a task's copy of a band. */ \
  THRESHOLD(tasks_a_thread, 16)   /* At most. More even out what the estimate misses. */           \
  THRESHOLD(prefetch_misses, 0.05)    /* The share of a mode's reads that must miss L2. */         \
  THRESHOLD(long_fibre, 16)           /* The mean entries of the fibres that get a wide tile. */   \
  THRESHOLD(entries_a_copied_row, 32) /* A thread's work for each row of a wide tile. */           \
  THRESHOLD(entries_a_tile_row, 128)  /* The same for any tile, on more than four threads. */      \
  THRESHOLD(shortest_twin, 4)         /* Shorter fibres save less than their scattered rows cost. */

/// It is empty unless the user has forced or forbidden it. A choice that is forced is still left
/// out where the kernel cannot work with it.
using Switch = std::optional<bool>;

struct Tuning {
  /// From a value of the option. Throws InputError.
  explicit Tuning(const std::string& text = {});
  explicit Tuning(const Problem& problem);

#define SPBENCH_CHOICE(name) Switch name;
#define SPBENCH_THRESHOLD(name, usual) double name = usual;
  SPBENCH_SLIM_TUNING(SPBENCH_CHOICE, SPBENCH_THRESHOLD)
#undef SPBENCH_CHOICE
#undef SPBENCH_THRESHOLD

  /// The modes in which a fibre's entries agree, as the user numbers them. Empty leaves it open.
  std::set<int> fibre;

  /// Each name with its value, which for a choice is "auto", "on" or "off".
  std::map<std::string, std::string> spelt() const;

  /// The bits of a row's place in a panel or a tile, which fit two bytes.
  unsigned tile_bits(const Problem& problem) const;

 private:
  void set(const std::string& name, const std::string& value);
};

Parameter tuning_parameter();

/// A count or a size, to compare with a threshold.
inline double real(Index count) { return static_cast<double>(count); }

}  // namespace spbench::slim
