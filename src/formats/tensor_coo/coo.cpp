#include "formats/tensor_coo/coo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/packed_tensor.hpp"

namespace spbench {
namespace {

template <class T, class Stored>
struct ReferenceMttkrp {
  static void multiply(const kernel::Arguments& arguments, int /*part*/, int /*parts*/) {
    const auto& pass = *static_cast<const kernel::MttkrpPass*>(arguments.facts);
    T* result = static_cast<T*>(arguments.result) + pass.first_row * pass.k;
    std::fill_n(result, pass.rows * pass.k, T{});
    std::array<T, 256> terms{};
    const T* values = arguments.array<T>(pass.order);
    for (Index entry = 0; entry < arguments.arrays[pass.order].count; ++entry) {
      const auto place = [&](Index mode) { return arguments.array<Stored>(mode)[entry] * pass.k; };
      const auto add_columns = [&](Range columns) {
        std::fill_n(terms.data(), columns.size(), values[entry]);
        for (Index mode = 0; mode < pass.order; ++mode) {
          if (mode == pass.mode) continue;
          const T* row = static_cast<const T*>(arguments.stored_operands[mode]) + place(mode);
          for (Index c = 0; c < columns.size(); ++c) terms[c] *= row[columns.begin + c];
        }
        T* sums = result + place(pass.mode) + columns.begin;
        for (Index c = 0; c < columns.size(); ++c) sums[c] += terms[c];
      };
      for_each_batch({0, pass.k}, add_columns, terms.size());
    }
  }

  static constexpr kernel::Phases phases{{multiply}};
};

class PlainCoo : public PackedTensor {
 public:
  using PackedTensor::PackedTensor;

  Index index_bits() const override { return 8 * standard_width(); }
  std::string detail() const override { return locks_detail(); }

  KernelCode code() const override {
    const auto phases = [&]<class T>(T) {
      return index_bits() == 32 ? &ReferenceMttkrp<T, std::uint32_t>::phases
                                : &ReferenceMttkrp<T, std::uint64_t>::phases;
    };
    KernelCode code;
    code.linked_phases = problem().dtype == Dtype::f32 ? phases(float{}) : phases(double{});
    return code;
  }

 private:
  virtual void split_work(const CooEntries& /*sorted*/, const Team& /*team*/) {}

  void fill(const Team& team) override {
    std::vector<std::size_t> flattened = matrix().rows.modes;
    flattened.insert(flattened.end(), matrix().columns.modes.begin(), matrix().columns.modes.end());
    if (flattened == tensor().all_modes()) return fill_from(tensor(), team);
    EntrySorter sorter(tensor(), team);
    fill_from(sorter.sorted_by(lexicographic_key(tensor(), tensor().all_modes())), team);
  }

  void fill_from(const CooEntries& sorted, const Team& team) {
    for (const std::size_t mode : tensor().all_modes())
      add_indices(sorted, mode, standard_width(), team);
    add_values(sorted, team);
    split_work(sorted, team);
  }
};

class ParallelCoo : public PlainCoo {
 public:
  using PlainCoo::PlainCoo;

  KernelCode code() const override {
    return shared_code("formats/tensor_coo/coo.kernel.hpp",
                       fmt::format("CooWalk<Case, U{}, Settings>", index_bits()), ~only_mode(0));
  }

 private:
  void split_work(const CooEntries& sorted, const Team& team) override {
    for (const std::size_t mode : output_modes()) share_entries(mode, sorted, sorted.nnz(), team);
  }
};

}  // namespace

Format tensor_coo_format() {
  return for_tensors(
      {.name = "coo",
       .summary = "every index and the value of each entry, sorted",
       .in_default_sweep = true,
       .variants = {
           {.name = "coo",
            .summary = "threads get equal numbers of entries, and add each to its result row",
            .plan = plan_as<ParallelCoo>},
           {.name = "reference",
            .summary = "the plain loop, which needs no compiler",
            .plan = plain_coo_planner(),
            .serial = true,
            .is_prebuilt = true}}});
}

Planner plain_coo_planner() { return plan_as<PlainCoo>; }

}  // namespace spbench
