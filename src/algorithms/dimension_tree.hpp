// The MTTKRP of every mode, with work shared between them as in a dimension tree (Kaya and Ucar,
// SIAM J. Sci. Comput. 2018).
//
// Take a tensor of days, hours and places. One walk over its entries multiplies the places away,
// and leaves a row for each day and hour that occur together. The products of both those modes
// follow from these few rows, for as long as the places' factor stays the same. That walk is itself
// an MTTKRP, of the tensor in which days and hours are merged into one mode.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "algorithms/tuples.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

class DimensionTree {
 public:
  /// One kernel, and the modes whose products come from it.
  struct Branch {
    std::vector<std::size_t> modes;
    SparseInput input;  ///< What to prepare the kernel for, with `problem`.
    Problem problem;
    std::string label{};  ///< As "modes1+2:". It is empty unless the modes are merged.
    std::optional<Tuples> tuples{};
    std::shared_ptr<Kernel> kernel{};
  };

  /// The kernel of a branch must be packed on return. It need not be ready for calls before the
  /// tree gets one.
  using Prepare = std::function<std::shared_ptr<Kernel>(const Branch&)>;
  /// Calls its argument with a Team, for the tree's own share of the packing.
  using WithTeam = std::function<void(const std::function<void(const Team&)>&)>;

  /// With no groups, one kernel serves every mode. With any, the tensor must have no empty slice.
  DimensionTree(SparseInput own_input, Problem own_problem, const std::vector<ModeGroup>& groups,
                const WithTeam& with_team, const Prepare& prepare);
  /// From a kernel for every mode.
  explicit DimensionTree(const std::shared_ptr<Kernel>& kernel);

  /// The groups that the variant would like to share its walks in, if any. Only MTTKRP has them.
  static std::vector<ModeGroup> groups_for(const Variant& variant, const Primitive& primitive,
                                           const CooTensor& tensor, const Problem& problem,
                                           const Team& team);

  /// As a call of a kernel. It needs a Team of the problem's size alive.
  void operator()(const Call& call);
  /// Call it whenever a mode's factor changes.
  void note_change(std::size_t mode);

  const Primitive& primitive() const { return branches_.front().kernel->primitive(); }

  /// As `Kernel::poison`.
  void poison(const Team& team, Bytes& result);

  const std::deque<Branch>& branches() const { return branches_; }
  /// What the walk of a merged branch writes.
  std::span<const std::byte> partial_of(const Branch& branch) const;

  const SparseInput input;
  const Problem problem;

 private:
  std::deque<Branch> branches_;
  /// A group's modes are updated one after another, so all the groups can take turns in it.
  Bytes partial_;
  const Branch* in_partial_ = nullptr;
};

}  // namespace spbench
