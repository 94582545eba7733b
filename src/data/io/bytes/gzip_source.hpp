#pragma once

#include <memory>
#include <string_view>

#include "data/io/bytes/byte_source.hpp"

struct inflate_state;

namespace spbench {

bool looks_like_gzip(std::string_view head);

/// Inflates every member of a gzip stream with ISA-L, and verifies each checksum.
class GzipSource : public ByteSource {
 public:
  explicit GzipSource(PeekableSource& compressed);
  ~GzipSource() override;

  std::size_t read_some(std::span<char> target) override;

 private:
  bool start_member();

  PeekableSource& compressed_;
  std::unique_ptr<inflate_state> state_;
  bool in_member_ = false;
};

}  // namespace spbench
