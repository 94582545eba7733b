#pragma once

#include "data/io/bytes/byte_source.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Reads any dialect that has an entry on each line. Threads take turns at the source and parse
/// their chunks side by side, so no more text is held than one chunk a thread. Throws BadInput for
/// the first faulty line.
LoadedTensor read_text(PeekableSource& source, const ReadSettings& settings);

}  // namespace spbench
