#pragma once

#include <memory>
#include <string_view>

#include "base/system/output_file.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench {

/// Compresses into a file, always with a checksum. Throws ResourceError.
class Compressor {
 public:
  virtual ~Compressor() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

/// Throws ResourceError. `cause` may be null.
[[noreturn]] void refuse_to_compress(const char* cause);

/// Null for Compression::none.
std::unique_ptr<Compressor> make_compressor(Compression compression, OutputFile& file);

}  // namespace spbench
