#include "kernels/formats/tensor_coo/coo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/formats/tensor_coo/plain_loops.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"

namespace spbench {
namespace {

/// The arrays alone, as a plugin gets them.
class PlainCoo : public PackedTensor {
 public:
  PlainCoo(const SparseInput& input, const Problem& problem, const Team& team)
      : PackedTensor(input, problem, team) {
    std::vector<std::size_t> flattened = input.matrix.rows.modes;
    std::ranges::copy(input.matrix.columns.modes, std::back_inserter(flattened));
    is_sorted_ = flattened == tensor().all_modes();
  }

  Index index_bits() const override { return 8 * standard_width(); }
  std::string detail() const override { return locks_detail(); }
  KernelCode code() const override { return {}; }

 private:
  virtual void add_all_indices(const CooEntries& sorted, const Team& team) {
    for (const std::size_t mode : tensor().all_modes())
      add_indices(sorted, mode, standard_width(), team);
  }
  virtual void split_work(const CooEntries& /*sorted*/, const Team& /*team*/) {}

  void fill(const Team& team) override {
    if (is_sorted_) return fill_from(tensor(), team);
    EntrySorter sorter(tensor(), team);
    fill_from(sorter.sorted_by(lexicographic_key(tensor(), tensor().all_modes())), team);
  }

  void fill_from(const CooEntries& sorted, const Team& team) {
    add_all_indices(sorted, team);
    add_values(sorted, team);
    split_work(sorted, team);
  }

  bool is_sorted_;
};

class CoordsCoo : public PlainCoo {
 public:
  using PlainCoo::PlainCoo;

 private:
  void add_all_indices(const CooEntries& sorted, const Team& team) override {
    FormatArray& coords = add_array(sorted.ids.size(), standard_width());
    team.run_shares(sorted.ids.size(), [&](Range own) {
      for (Index i = own.begin; i < own.end; ++i) coords.set_index(i, sorted.ids[i]);
    });
  }
};

class ParallelCoo : public PlainCoo {
 public:
  using PlainCoo::PlainCoo;

  KernelCode code() const override {
    return shared_code("kernels/formats/tensor_coo/coo.kernel.hpp",
                       fmt::format("CooWalk<Case, U{}, Settings>", index_bits()), ~only_mode(0));
  }

 private:
  void split_work(const CooEntries& sorted, const Team& team) override {
    for (const std::size_t mode : output_modes()) share_entries(mode, sorted, sorted.nnz(), team);
  }
};

template <template <class Entry> class Adder>
class ReferenceCoo : public ParallelCoo {
 public:
  using ParallelCoo::ParallelCoo;

  KernelCode code() const override {
    const auto phases = [&]<class T>(T) {
      return index_bits() == 32 ? &PlainLoop<T, std::uint32_t, Adder>::phases
                                : &PlainLoop<T, std::uint64_t, Adder>::phases;
    };
    KernelCode code;
    code.linked_phases = problem().dtype == Dtype::f32 ? phases(float{}) : phases(double{});
    return code;
  }
};

}  // namespace

Format tensor_coo_format() {
  return {.name = "coo",
          .summary = "every index and the value of each entry, sorted",
          .kind = SparseKind::tensor,
          .in_default_sweep = true,
          .variants = {
              {.name = "coo",
               .summary = "threads get equal numbers of entries, and add each to its result row",
               .kernels = mttkrp_kernel(plan_as<ParallelCoo>)},
              {.name = "reference",
               .summary = "the plain loop, which needs no compiler",
               .kernels = {{&mttkrp_primitive(), plan_as<ReferenceCoo<MttkrpTerms>>},
                           {&ttmc_primitive(), plan_as<ReferenceCoo<TtmcTerms>>},
                           {&poisson_primitive(), plan_as<ReferenceCoo<PoissonTerms>>}},
               .serial = true,
               .is_prebuilt = true}}};
}

Planner coords_planner() { return plan_as<CoordsCoo>; }

Planner plain_coo_planner() { return plan_as<PlainCoo>; }

}  // namespace spbench
