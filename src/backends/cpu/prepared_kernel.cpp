#include "backends/cpu/prepared_kernel.hpp"

#include <utility>

namespace spbench {

PreparedKernel::PreparedKernel(std::unique_ptr<Routine> routine, PackedMatrix& packed,
                               Index copied_bytes, const Team& team)
    : cuts_(packed.assemble(team)), operand_copy_(copied_bytes), routine_(std::move(routine)) {
  const Workspace needs = packed.workspace();
  for (const FormatArray& array : packed.arrays()) arrays_.push_back(array.view());
  scratch_ = Bytes(static_cast<Index>(needs.scratch_bytes));
  arguments_.arrays = arrays_.data();
  arguments_.facts = packed.facts();
  arguments_.operand_rows = static_cast<Index>(needs.operand_rows);
  arguments_.result_rows = static_cast<Index>(needs.result_rows);
  arguments_.scratch = scratch_.as();
  arguments_.cuts = cuts_.data();
}

void PreparedKernel::fill_scratch(const Team& team, unsigned char byte) {
  fill_bytes(team, scratch_, byte);
  fill_bytes(team, operand_copy_, byte);
}

// It writes only when the arrays have changed, since a write would take the arguments out of the
// other threads' caches.
const kernel::Arguments& PreparedKernel::arguments_for(Operands operands, void* result) {
  if (arguments_.stored_operands == operands.data() &&
      arguments_.stored_operand == operands.back() && arguments_.result == result)
    return arguments_;
  arguments_.stored_operands = operands.data();
  arguments_.stored_operand = operands.back();
  // A kernel writes to its operand only if that is the copy.
  arguments_.operand =
      operand_copy_.size() > 0 ? operand_copy_.as() : const_cast<void*>(operands.back());
  arguments_.result = result;
  return arguments_;
}

}  // namespace spbench
