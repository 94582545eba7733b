// What an operation gives the registry. No code outside its own folder asks which one it is.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/option.hpp"
#include "ops/workload.hpp"

namespace spbench {

/// An outside library that an operation needs.
struct NeededLibrary {
  std::string name;
  std::string version;
  std::optional<std::string> absence;  ///< Why it is missing and how to get it, if it is.
};

struct OperationFacts {
  Op id;
  std::string_view name;
  bool has_width = false;  ///< `--k` applies to it.
  bool spreads_over_ranks = false;
  /// Its own. Giving one selects the operation, and puts the value in the problem's parameters and
  /// so in the case's name.
  std::vector<Option> options{};
  /// The parts of a pipeline that get a record each.
  std::vector<std::string_view> steps{};
};

class KernelOperation;

class Operation : public OperationFacts {
 public:
  explicit Operation(OperationFacts facts) : OperationFacts(std::move(facts)) {}
  virtual ~Operation() = default;

  /// The kernel with which a registered variant does this operation, if it has one.
  virtual std::optional<Variant> entry_for(const Variant& variant) const = 0;
  /// Why a variant on the CPU has none.
  virtual std::string why_not(const Variant& variant) const;
  virtual std::vector<NeededLibrary> libraries() const { return {}; }

  /// Resets what has no effect on this operation, so that it stays out of the case's name.
  virtual void normalize(Problem& /*problem*/) const {}
  /// The dense operands. A format may renumber or copy the last one, and only that.
  virtual std::vector<OperandSlot> operand_slots(const Matrix& matrix,
                                                 const Problem& problem) const = 0;

  /// Throws Unsupported.
  virtual std::unique_ptr<Workload> make_workload(const CaseContext& context) const = 0;
  /// Null for a pipeline.
  virtual const KernelOperation* as_single_kernel() const { return nullptr; }
};

/// The variant with another packing and kernel.
inline Variant with_planner(Variant variant, Planner plan) {
  variant.plan = std::move(plan);
  return variant;
}

}  // namespace spbench
