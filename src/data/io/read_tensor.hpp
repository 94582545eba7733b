#pragma once

#include <string>

#include "data/io/bytes/file_source.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Reads a tensor in any form of docs/inputs.md in one pass. Errors and
/// remarks come out as "NAME:LINE: text". Throws InputError and ResourceError.
LoadedTensor read_tensor(ByteSource& source, const std::string& name, ReadSettings settings);

/// "-" is standard input.
LoadedTensor read_tensor_file(const std::string& path, ReadSettings settings,
                              const ProgressCallback& on_progress = {});

/// From the top of the file alone. Empty for a bad file, and for a pipe, which this would use up.
/// Throws InputError if the file cannot be opened, or its top is no tensor.
std::optional<std::size_t> peek_order(const std::string& path, const ReadOptions& options);

}  // namespace spbench
