#pragma once
#include <exception>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bench/check/harness.hpp"
#include "bench/measure/case.hpp"

namespace spbench {

/// When only one format is left to pack from a large matrix, the matrix is freed block by block as
/// it is packed, which lowers peak memory. The right answers are worked out and kept beforehand.
/// The last cases, which differ only in their threads, then all use that one packing.
class LastFormat {
 public:
  /// Empty unless that suits `cases`, which are all that remain, and gains memory that matters.
  static std::optional<LastFormat> consider(Matrix& matrix, std::span<const Case> cases);

  /// True if other formats are unlikely to fit beside the matrix.
  static bool is_crowded(const Matrix& matrix);
  /// Moves those that could use the last case's packing to the end.
  static void bring_together(const std::vector<Case>& cases, std::vector<std::size_t>& order);

  /// The first call packs, and leaves the right answers in `references`. Throws as packing does.
  KernelParts packed_for(const Case& which, const OperandSource& operands,
                         const SparseProbes& probes, Binding binding, KeptReferences& references);

  // Known after that.
  double pack_ms() const { return pack_ms_; }
  int packing_threads() const { return packing_.problem.threads; }

 private:
  LastFormat(Matrix& matrix, Case packing) : matrix_(matrix), packing_(std::move(packing)) {}

  void pack(const OperandSource& operands, const SparseProbes& probes, Binding binding,
            KeptReferences& references);
  void keep_reference(const OperandSource& source, Trial trial, Binding binding,
                      KeptReferences& references) const;

  Matrix& matrix_;
  Case packing_;  ///< The one with the most threads.
  std::optional<KernelParts> packed_;
  std::exception_ptr failure_;
  double pack_ms_ = 0;
};

}  // namespace spbench
