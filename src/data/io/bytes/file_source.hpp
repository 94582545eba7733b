#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "data/io/bytes/byte_source.hpp"

namespace spbench {

/// A pipe has no total.
using ProgressCallback = std::function<void(Index bytes_read, std::optional<Index> total_bytes)>;

/// "-" is standard input. A regular file gives a SeekableSource. Throws InputError.
std::unique_ptr<ByteSource> open_file(const std::string& path, ProgressCallback on_progress);

}  // namespace spbench
