#include "kernels/formats/tensor_coo/coo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "data/tensor/coo_sort.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/shared/long_slices.hpp"

namespace spbench {
namespace {

template <class T, class Stored>
struct ReferenceMttkrp {
  const kernel::Arguments& arguments;
  const kernel::MttkrpPass& pass;

  template <class Body>
  void update(Index row, Body body) const {
    body(static_cast<T*>(arguments.result) + row * pass.k);
  }

  void add_entries(Range entries) const {
    std::array<T, 256> terms{};
    const T* values = arguments.array<T>(pass.order);
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      const auto place = [&](Index mode) { return arguments.array<Stored>(mode)[entry] * pass.k; };
      const auto add_columns = [&](Range columns) {
        std::fill_n(terms.data(), columns.size(), values[entry]);
        for (Index mode = 0; mode < pass.order; ++mode) {
          if (mode == pass.mode) continue;
          const T* row = static_cast<const T*>(arguments.stored_operands[mode]) + place(mode);
          for (Index c = 0; c < columns.size(); ++c) terms[c] *= row[columns.begin + c];
        }
        T* sums = static_cast<T*>(arguments.result) + place(pass.mode) + columns.begin;
        for (Index c = 0; c < columns.size(); ++c) sums[c] += terms[c];
      };
      for_each_batch({0, pass.k}, add_columns, terms.size());
    }
  }

  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const auto& pass = *static_cast<const kernel::MttkrpPass*>(arguments.facts);
    const ReferenceMttkrp product{arguments, pass};
    std::fill_n(static_cast<T*>(arguments.result), pass.rows * pass.k, T{});
    kernel::walk_in_blocks<T>(*pass.tasks, pass.k, product, [&](Index begin, Index end) {
      product.add_entries({begin, end});
    });
  }

  static constexpr kernel::Phases phases{{multiply}};
};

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

class ReferenceCoo : public ParallelCoo {
 public:
  using ParallelCoo::ParallelCoo;

  KernelCode code() const override {
    const auto phases = [&]<class T>(T) {
      return index_bits() == 32 ? &ReferenceMttkrp<T, std::uint32_t>::phases
                                : &ReferenceMttkrp<T, std::uint64_t>::phases;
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
               .kernels = mttkrp_kernel(plan_as<ReferenceCoo>),
               .serial = true,
               .is_prebuilt = true}}};
}

Planner coords_planner() { return plan_as<CoordsCoo>; }

Planner plain_coo_planner() { return plan_as<PlainCoo>; }

}  // namespace spbench
