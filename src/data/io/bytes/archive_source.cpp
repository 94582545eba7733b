#include "data/io/bytes/archive_source.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <array>
#include <new>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view magic;
  Container container;
};

constexpr std::array signatures{
    Signature{0, "\x28\xb5\x2f\xfd", {"zstd", false, archive_read_support_filter_zstd}},
    // pzstd opens with a skippable frame.
    Signature{0, "\x50\x2a\x4d\x18", {"zstd", false, archive_read_support_filter_zstd}},
    Signature{0, "\xfd\x37zXZ\0"sv, {"xz", false, archive_read_support_filter_xz}},
    Signature{0, "BZh", {"bzip2", false, archive_read_support_filter_bzip2}},
    Signature{0, "PK\3\4", {"zip", true, archive_read_support_format_zip_streamable}},
    Signature{0, "PK\5\6", {"zip", true, archive_read_support_format_zip_streamable}},
    Signature{257, "ustar\0"sv, {"tar", true, archive_read_support_format_tar}},
    Signature{257, "ustar  \0"sv, {"tar", true, archive_read_support_format_tar}},
};

}  // namespace

std::optional<Container> recognize_container(std::string_view head) {
  for (const auto& [offset, magic, container] : signatures) {
    if (offset < head.size() && head.substr(offset).starts_with(magic)) return container;
  }
  return std::nullopt;
}

ArchiveSource::ArchiveSource(PeekableSource& packed, const Container& container)
    : packed_(packed), container_(container), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  // A warning here means that libarchive would start an outside program to do the work.
  if (container.enable(archive_.get()) != ARCHIVE_OK) {
    throw BadInput(fmt::format("this libarchive was built without {}", container.name));
  }
  if (!container.has_members) {
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
  }
  const auto supply = [](archive* /*reader*/, void* context, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<ArchiveSource*>(context);
    try {
      const std::string_view next = self.packed_.peek(1);
      self.packed_.skip(next.size());
      self.bytes_supplied_ += next.size();
      *bytes = next.data();
      return static_cast<la_ssize_t>(next.size());
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
  // Where libarchive doubts a header it passes the bytes through, still compressed.
  if (!container.has_members && archive_filter_count(archive_.get()) < 2) fail();
}

std::optional<std::string> ArchiveSource::next_member() {
  if (failure_) fail();
  for (archive_entry* entry = nullptr;;) {
    const int outcome = archive_read_next_header(archive_.get(), &entry);
    if (outcome == ARCHIVE_EOF) return std::nullopt;
    // A warning is about a name that the locale cannot spell.
    if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN) fail();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* path = archive_entry_pathname(entry);
    return path == nullptr ? "" : path;
  }
}

std::size_t ArchiveSource::read_some(std::span<char> target) {
  const la_ssize_t count =
      failure_ ? -1 : archive_read_data(archive_.get(), target.data(), target.size());
  if (count < 0) fail();
  // libarchive takes a bzip2 member with a damaged header for the end of the data.
  if (count == 0 && !container_.has_members &&
      (static_cast<Index>(archive_filter_bytes(archive_.get(), -1)) < bytes_supplied_ ||
       !packed_.peek(1).empty())) {
    fail();
  }
  return static_cast<std::size_t>(count);
}

void ArchiveSource::fail() {
  if (!failure_) {
    const char* cause = archive_error_string(archive_.get());
    failure_ = std::make_exception_ptr(
        BadInput(fmt::format("the {} data is corrupt or cut short{}", container_.name,
                             cause == nullptr ? "" : " (" + printable(cause) + ")")));
  }
  std::rethrow_exception(failure_);
}

}  // namespace spbench
