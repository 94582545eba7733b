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
  std::string_view other_name{};  ///< `--op` takes it too.
  bool has_width = false;         ///< `--k` applies to it.
  bool spreads_over_ranks = false;
  bool keeps_modes = false;  ///< It works on the tensor, and not on the flattened matrix.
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
  std::optional<Variant> entry_for(const Variant& variant) const {
    return variant.keeps_modes == keeps_modes ? own_entry(variant) : std::nullopt;
  }
  /// Why a variant on the CPU has none.
  virtual std::string why_not(const Variant& variant) const;
  virtual std::vector<NeededLibrary> libraries() const { return {}; }

  /// Resets what has no effect on this operation, so that it stays out of the case's name.
  virtual void normalize(Problem& /*problem*/) const {}
  /// A problem for each case that the operation's own options ask for. `order` is 0 if it is not
  /// known yet. Throws InputError.
  virtual std::vector<Problem> variations(Problem problem, const RunOptions& /*options*/,
                                          std::size_t /*order*/) const {
    return {std::move(problem)};
  }
  virtual bool cases_depend_on_order(const RunOptions& /*options*/) const { return false; }
  /// Throws InputError unless the source can fill the dense operands.
  virtual void check_operands(const OperandSource& source, const Matrix& matrix,
                              const Problem& problem) const = 0;

  /// Throws Unsupported.
  virtual std::unique_ptr<Workload> make_workload(const CaseContext& context) const = 0;
  /// Null unless it is one call of a kernel for a matrix.
  virtual const KernelOperation* as_single_kernel() const { return nullptr; }

 protected:
  /// As `entry_for`, for a variant of the right kind.
  virtual std::optional<Variant> own_entry(const Variant& variant) const = 0;
};

/// The variant with another packing and kernel.
inline Variant with_planner(Variant variant, Planner plan) {
  variant.plan = std::move(plan);
  return variant;
}

}  // namespace spbench
