// Cuts sorted entries into fibres, and finds the fibres that repeat one another.
#pragma once

#include <cstdint>

#include "kernels/formats/slim/tuning.hpp"
#include "kernels/formats/tensor_slim/entry_words.hpp"
#include "kernels/formats/tensor_slim/layout.kernel.hpp"
#include "kernels/formats/tensor_slim/plan.hpp"

namespace spbench::tensor_slim {

using kernel::longest_fibre;

/// Fibres are twins if they have the same entries and add to the same band. For example, in a
/// tensor of papers, authors and words, a paper's words repeat for each of its authors. A set of
/// twins stores its entries once, and the kernel walks over them once.
struct Fibres {
  Fibres(EntryWords& sorted, const CopyPlan& plan, std::size_t order, const slim::Tuning& tuning,
         const Team& team);

  Index count() const { return starts.size() - 1; }
  Range entries_of(Index fibre) const { return {starts[fibre], starts[fibre + 1]}; }

  Buffer<Index> starts;  ///< One more than there are fibres.
  /// The size of the set that a fibre is the first of, and 0 for a later twin.
  Buffer<std::uint16_t> twins;
  Buffer<Index> next_twin;  ///< Set only for a fibre that has one.
};

}  // namespace spbench::tensor_slim
