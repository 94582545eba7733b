// Files that spbench recognises but does not read. Each message says how to convert the file.
#pragma once

#include <string>
#include <string_view>

namespace spbench {

/// Throws NotATensor if a file that starts with `head` is one of them, or is not text at all.
void refuse_other_than_text(std::string_view head);

/// Throws NotATensor if a zip with this member is a workbook.
void refuse_foreign_member(const std::string& path);

}  // namespace spbench
