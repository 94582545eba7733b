#pragma once

#include <map>

#include "check/check.hpp"
#include "dense/operand.hpp"
#include "plan/sweep.hpp"

namespace spbench {

/// The last format that is packed from a large matrix. It takes the matrix's place in memory: the
/// right answers are kept first, and then the entries are released as they are packed. So the last
/// cases, which differ only in their threads, share one packing.
class LastFormat {
 public:
  /// Empty unless that suits `cases`, which are all that remain, and gains memory that matters.
  static std::optional<LastFormat> consider(Matrix& matrix, std::span<const Case> cases);

  /// True if other formats are unlikely to fit beside the matrix.
  static bool is_crowded(const Matrix& matrix);
  /// Moves those that could share the last case's packing to the end.
  static void bring_together(const std::vector<Case>& cases, std::vector<std::size_t>& order);

  /// Packs on the first call. Throws as packing does.
  std::shared_ptr<PackedMatrix> packed_for(const Case& which, const Operand& operand,
                                           Binding binding);

  // Known after that.
  double pack_ms() const { return pack_ms_; }
  int packing_threads() const { return packing_.problem.threads; }
  const Reference& reference(Strictness strictness) const { return references_.at(strictness); }

 private:
  LastFormat(Matrix& matrix, Case packing) : matrix_(matrix), packing_(std::move(packing)) {}

  void pack(const Operand& operand, Binding binding);
  void keep_reference(const Operand& operand, Strictness strictness, Binding binding);

  Matrix& matrix_;
  Case packing_;  ///< The one with the most threads.
  std::map<Strictness, Reference> references_;
  std::shared_ptr<PackedMatrix> packed_;
  std::exception_ptr failure_;
  double pack_ms_ = 0;
};

}  // namespace spbench
