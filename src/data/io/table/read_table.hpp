#pragma once

#include "data/io/bytes/byte_source.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Makes an entry of each row of a CSV table, and gives the key of each index. Rows with the same
/// keys stay duplicates. Throws BadInput.
LoadedTensor read_table(PeekableSource& source, const TableColumns& columns);

}  // namespace spbench
