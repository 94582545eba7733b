#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backends/cpu/routine.hpp"

namespace spbench {

/// A compiled kernel with its split of the work and its scratch space. A benchmark applies it to
/// arrays of its own, and the library's caller to theirs. It takes one call at a time.
class PreparedKernel {
 public:
  /// The operands are in the order of their slots.
  using Operands = std::span<const void* const>;

  /// The packed matrix must outlive the object. `copied_bytes` is the size of the last operand if
  /// each call copies it first, and otherwise 0.
  PreparedKernel(std::unique_ptr<Routine> routine, PackedMatrix& packed, Index copied_bytes,
                 const Team& team);

  /// A library's own analysis. It may overwrite the result.
  Executor::Analysis analyse(Operands operands, void* result) {
    return routine_->prepare(arguments_for(operands, result));
  }
  void apply(Operands operands, void* result) { routine_->call(arguments_for(operands, result)); }

  const Cuts& cuts() const { return cuts_; }
  void fill_scratch(const Team& team, unsigned char byte);

 private:
  const kernel::Arguments& arguments_for(Operands operands, void* result);

  Cuts cuts_;
  std::vector<kernel::ArrayView> arrays_;
  Bytes scratch_;
  Bytes operand_copy_;
  kernel::Arguments arguments_{};
  std::unique_ptr<Routine> routine_;
};

}  // namespace spbench
