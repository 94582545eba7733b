#include "algorithms/dimension_tree.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/index.hpp"
#include "base/lists.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "spbench/prepare.hpp"

namespace spbench {

DimensionTree::DimensionTree(SparseInput own_input, Problem own_problem,
                             const std::vector<ModeGroup>& groups, const WithTeam& with_team,
                             const Prepare& prepare)
    : input(std::move(own_input)), problem(std::move(own_problem)) {
  const CooTensor& tensor = *input.tensor;
  Branch rest{tensor.all_modes(), input, problem};
  Index most_tuples = 0;
  for (const ModeGroup& group : groups) {
    const auto merged = std::make_shared<CooTensor>();
    Branch& branch = branches_.emplace_back(Branch{group, {input.matrix, merged}, problem});
    with_team([&](const Team& team) {
      most_tuples =
          std::max(most_tuples, branch.tuples.emplace(tensor, group, *merged, team).count());
    });
    std::vector<int> numbers;
    for (const std::size_t mode : group) numbers.push_back(problem.mode_number(mode));
    branch.label = fmt::format("modes{}:", fmt::join(numbers, "+"));
    branch.problem.output_mode = 0;
    branch.problem.mode_numbers = {numbers.front()};
    for (const std::size_t mode : tensor.all_modes()) {
      if (!contains(group, mode)) {
        branch.problem.mode_numbers.push_back(problem.mode_number(mode));
      } else {
        std::erase(rest.modes, mode);
        rest.problem.modes_left_out.push_back(mode);
      }
    }
    branch.kernel = prepare(branch);
    // Only the packed form is needed from here on.
    merged->ids = Buffer<CooEntries::Id>();
    merged->values = Buffer<double>();
  }
  if (!rest.modes.empty()) {
    Branch& branch = branches_.emplace_back(std::move(rest));
    branch.kernel = prepare(branch);
  }
  partial_ = Bytes(most_tuples * problem.row_bytes());
}

DimensionTree::DimensionTree(const std::shared_ptr<Kernel>& kernel)
    : DimensionTree(kernel->input, kernel->problem(), {}, {},
                    [&](const Branch& /*branch*/) { return kernel; }) {}

std::vector<ModeGroup> DimensionTree::groups_for(const Variant& variant, const Primitive& primitive,
                                                 const CooTensor& tensor, const Problem& problem,
                                                 const Team& team) {
  if (variant.group_modes == nullptr || &primitive != &mttkrp_primitive()) return {};
  return variant.group_modes(tensor, problem, team);
}

void DimensionTree::operator()(const Call& call) {
  const Branch& branch = *std::ranges::find_if(
      branches_, [&](const Branch& any) { return contains(any.modes, call.mode); });
  if (!branch.tuples) return (*branch.kernel)(call);
  if (in_partial_ != &branch) {
    std::vector<const void*> operands{partial_.as()};
    for (std::size_t mode = 0; mode < call.operands.size(); ++mode) {
      if (!contains(branch.modes, mode)) operands.push_back(call.operands[mode]);
    }
    (*branch.kernel)({operands, partial_.as(), 0});
    in_partial_ = &branch;
  }
  branch.tuples->contract(partial_, call, problem);
}

void DimensionTree::note_change(std::size_t mode) {
  if (in_partial_ != nullptr && !contains(in_partial_->modes, mode)) in_partial_ = nullptr;
}

void DimensionTree::poison(const Team& team, Bytes& result) {
  for (const Branch& branch : branches_) branch.kernel->poison(team, result);
  fill_bytes(team, partial_, poison_byte(problem.dtype));
  in_partial_ = nullptr;
}

std::span<const std::byte> DimensionTree::partial_of(const Branch& branch) const {
  return partial_.span().first(branch.input.tensor->size(0) * problem.row_bytes());
}

}  // namespace spbench
