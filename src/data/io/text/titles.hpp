#pragma once

#include <vector>

#include "data/io/loaded_tensor.hpp"
#include "data/io/text/preamble.hpp"

namespace spbench {

/// The cells of a line with commas, semicolons or tabs, counting the empty ones.
std::size_t count_cells(const Line& line);

/// True if the last title calls its last column "value".
bool has_value_column(const std::vector<Row>& titles);

/// A remark for each title that is skipped. Throws BadInput if one shows that the entries, the
/// first of which may be null, would be misread.
std::vector<Remark> account_for_titles(const std::vector<Row>& titles, const Row* first_entry,
                                       std::size_t entry_width);

}  // namespace spbench
