#include "data/io/bytes/gzip_source.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

// ISA-L counts bytes in 32 bits.
constexpr std::size_t largest_step = std::size_t{1} << 30;

// ISA-L forgets a header's flags between calls, so a header must arrive whole. Its extra field
// alone may take 64 KiB.
constexpr std::size_t longest_header = std::size_t{72} << 10;

}  // namespace

bool looks_like_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

GzipSource::GzipSource(PeekableSource& compressed)
    : compressed_(compressed), state_(std::make_unique<inflate_state>()) {}

GzipSource::~GzipSource() = default;

bool GzipSource::start_member() {
  // Tape blocking pads a stream with zeros.
  while (compressed_.peek(1).starts_with('\0')) compressed_.skip(1);
  const std::string_view head = compressed_.peek(longest_header);
  if (head.empty()) return false;
  if (!looks_like_gzip(head))
    throw BadInput("the gzip data is corrupt: other bytes follow its end");
  isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_GZIP;
  return true;
}

std::size_t GzipSource::read_some(std::span<char> target) {
  const auto room = static_cast<std::uint32_t>(std::min(target.size(), largest_step));
  for (;;) {
    in_member_ = in_member_ || start_member();
    if (!in_member_) return 0;

    const std::string_view input = compressed_.peek(1).substr(0, largest_step);
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_->avail_in = static_cast<std::uint32_t>(input.size());
    state_->next_out = reinterpret_cast<std::uint8_t*>(target.data());
    state_->avail_out = room;
    const int outcome = isal_inflate(state_.get());
    if (outcome == ISAL_INCORRECT_CHECKSUM) {
      throw BadInput("the gzip data is corrupt: its checksum does not match");
    }
    if (outcome != ISAL_DECOMP_OK) throw BadInput("the gzip data is corrupt");

    compressed_.skip(input.size() - state_->avail_in);
    in_member_ = state_->block_state != ISAL_BLOCK_FINISH;
    if (state_->avail_out < room) return room - state_->avail_out;
    if (in_member_ && input.empty()) {
      throw BadInput("the gzip data is cut short, as by an unfinished download");
    }
  }
}

}  // namespace spbench
