#include "data/io/bytes/shared_source.hpp"

#include <fmt/format.h>

#include "data/io/bytes/archive_source.hpp"
#include "data/io/bytes/gzip_source.hpp"

namespace spbench {
namespace {

class BroadcastSource : public ByteSource {
 public:
  /// `source` is null but on the first process.
  BroadcastSource(std::unique_ptr<ByteSource> source, const Processes& processes)
      : source_(std::move(source)), processes_(processes) {}

  std::size_t read_some(std::span<char> target) override {
    constexpr std::size_t message_bytes = std::size_t{4} << 20;
    if (position_ == message_.size() && !has_ended_) {
      if (source_) {
        message_.resize(message_bytes);
        message_.resize(source_->read(message_));
      }
      processes_.broadcast(message_);
      position_ = 0;
      has_ended_ = message_.size() < message_bytes;
    }
    const std::size_t count = message_.copy(target.data(), target.size(), position_);
    position_ += count;
    return count;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  const Processes& processes_;
  std::string message_;
  std::size_t position_ = 0;
  bool has_ended_ = false;
};

/// 0 for a pipe, and for a compressed file or an archive.
Index plain_size(const ByteSource& source) {
  const auto* file = dynamic_cast<const SeekableSource*>(&source);
  if (file == nullptr) return 0;
  std::string head(512, '\0');
  head.resize(file->read_at(0, head));
  return looks_like_gzip(head) || recognize_container(head) ? 0 : file->unread().size();
}

}  // namespace

std::unique_ptr<ByteSource> open_for_ranks(const std::string& path, const Processes& processes,
                                           ProgressCallback on_progress) {
  if (processes.parts() == 1) return open_file(path, std::move(on_progress));
  std::unique_ptr<ByteSource> source =
      processes.is_first() ? open_file(path, on_progress) : nullptr;
  // These name each process's own descriptors.
  const bool is_private = path == "-" || path.starts_with("/dev/fd/") || path == "/dev/stdin";
  const Index size = processes.gather(source && !is_private ? plain_size(*source) : 0).front();
  if (size == 0) return std::make_unique<BroadcastSource>(std::move(source), processes);
  if (!source) source = open_file(path, std::move(on_progress));
  if (plain_size(*source) != size)
    throw InputError(fmt::format("{}: it is not the file that rank 0 has by that name", path));
  return source;
}

}  // namespace spbench
