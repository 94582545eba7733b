#pragma once

#include <string>

#include "kernels/formats/format.hpp"

namespace spbench {

/// The symbol under which a compiled kernel exports its kernel::Phases.
inline constexpr const char* phases_symbol = "spbench_phases";

/// The text of embedded headers, such as "kernels/formats/csr/rows.kernel.hpp", and of all that
/// they include.
std::string paste_headers(const std::vector<std::string>& paths);

/// The pasted headers, the definitions, and the line that exports the expression `phases`.
std::string source_of(const std::vector<std::string>& headers, const std::string& definitions,
                      const std::string& phases);

/// One self-contained translation unit: the kernel's headers, and the lines that instantiate it.
std::string kernel_source(const KernelCode& code, const KernelEntry& entry, const Problem& problem);

/// A kernel that only copies the stored operand into rows, as a library that is told `seen` needs
/// it.
std::string operand_copy_source(const Problem& stored, const Problem& seen);
/// A kernel that only copies the scratch, which is in rows, to the result.
std::string result_copy_source(const Problem& stored);

}  // namespace spbench
