// A primitive is one piece of sparse work, such as SpMM or MTTKRP. It declares its operands, its
// results, their right answer and its count of operations. Checking, timing and the library's
// choice of a kernel all follow from those.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/formats/format.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/reference/sparse_probes.hpp"

namespace spbench {

/// The result of one call. Its width need not be that of any operand.
struct Output {
  std::size_t mode = 0;          ///< What the call is given as its output mode.
  const Axis* rows = nullptr;    ///< Null for a result that has an element for each entry.
  std::optional<Index> width{};  ///< Empty for a vector.
};

/// What a right answer is worked out from. All of it outlives the answer.
struct ReferenceInput {
  SparseInput sparse;
  const Problem& problem;
  std::vector<const Bytes*> operands;  ///< Row-major, in the order of their slots.
  Strictness strictness;
  std::size_t mode = 0;
};

/// How a primitive is presented to a library, a plugin or a script.
struct PluginForm {
  int code;  ///< Its bit in `spbench_plugin::operations`, or 0 if only Python has it.
  std::string_view format;  ///< That of the plain arrays, as a case's name has it.
  Planner plan;             ///< Packs those arrays.
  Planner plan_for_script = plan;
};

inline constexpr Index default_k = 16;

struct PrimitiveFacts {
  std::string_view name;
  SparseKind kind = SparseKind::matrix;
  bool has_width = false;         ///< Its operands have k columns.
  Index usual_width = default_k;  ///< If the user gives none.
  /// Each entry adds a multiple of one row of the operand to its own row of the result.
  bool is_matrix_product = false;
  /// It has a second sparse input and no dense one, and its result is a kernel::SparseResult.
  bool contracts = false;
  /// With fewer terms for each element, working out a right answer is as fast as reading it back.
  Index terms_worth_keeping = 2;
  std::optional<PluginForm> plugin_form{};
};

class Primitive : public PrimitiveFacts {
 public:
  explicit Primitive(PrimitiveFacts facts) : PrimitiveFacts(std::move(facts)) {}
  virtual ~Primitive() = default;

  /// The kernels that its own folder has. A format's folder may have more.
  virtual std::vector<Registration> kernels() const { return {}; }

  // What it takes.

  /// Resets what has no effect on it, so that it stays out of a case's name.
  virtual void normalize(Problem& /*problem*/) const {}
  /// Settles what depends on the sizes of the tensor's modes.
  virtual void fit_to(Problem& /*problem*/, std::span<const Index> /*sizes*/) const {}
  /// Throws Unsupported, with `work` as the name of what cannot run.
  virtual void refuse_unfit(std::string_view /*work*/, const Matrix& /*matrix*/,
                            const Problem& /*problem*/) const {}
  virtual SparseInput input_from(const Matrix& matrix, const Problem& /*problem*/,
                                 const Team& /*team*/) const {
    return {matrix};
  }
  /// The dense operands. A format may renumber or copy the last one, and only that.
  virtual std::vector<OperandSlot> operand_slots(const SparseInput& input,
                                                 const Problem& problem) const = 0;
  /// Throws InputError unless the source can fill them.
  virtual void check_operands(const OperandSource& source, const Matrix& matrix,
                              const Problem& problem) const {
    source.check_shapes(operand_slots({matrix}, problem));
  }
  /// May throw a more helpful error than that the operands do not fit.
  virtual void explain_shortage(const Matrix& /*matrix*/, const Problem& /*problem*/,
                                const OutOfMemory& /*error*/) const {}

  // What it gives.

  /// One for each call. By default, a single one with an element for each entry.
  virtual std::vector<Output> outputs(const SparseInput& /*input*/,
                                      const Problem& /*problem*/) const {
    return {Output{}};
  }
  /// The right answer of one call. It must share no code with a kernel.
  virtual Reference reference(const ReferenceInput& input) const = 0;
  /// Names an element of that answer for a message.
  virtual std::string name_element(const ReferenceInput& input, Index row, Index column) const;
  /// The operands with which a right kernel gives an exact result.
  virtual const OperandSource& exact_probe(Dtype /*dtype*/) const { return probe_operands(); }
  /// The further probes that long sums need. Every process must call it.
  virtual SparseProbes sparse_probes(const SparseInput& /*input*/, const Problem& /*problem*/,
                                     const Processes& /*processes*/) const {
    return {};
  }

  // What one call costs.

  virtual double flops(const SparseInput& input, const Problem& problem) const = 0;
  /// How much of an operand it must read at least, if the operand has that much.
  virtual Index operand_bytes_read(const SparseInput& input, const Problem& problem,
                                   std::size_t /*operand*/, std::size_t /*mode*/) const {
    return input.matrix.nnz() * problem.row_bytes();
  }
};

}  // namespace spbench
