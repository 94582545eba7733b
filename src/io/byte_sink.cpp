#include "io/byte_sink.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "io/file_names.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

int filter_code(Compression compression) {
  switch (compression) {
    case Compression::gzip: return ARCHIVE_FILTER_GZIP;
    case Compression::zstd: return ARCHIVE_FILTER_ZSTD;
    case Compression::xz: return ARCHIVE_FILTER_XZ;
    case Compression::bzip2: return ARCHIVE_FILTER_BZIP2;
    default: return ARCHIVE_FILTER_NONE;
  }
}

}  // namespace

ByteSink::ByteSink(const std::string& path)
    : file_(path), compressor_(nullptr, archive_write_free) {
  const Compression compression = compression_of(path);
  if (compression == Compression::none) return;
  compressor_.reset(archive_write_new());
  archive* writer = compressor_.get();
  if (writer == nullptr) throw std::bad_alloc();
  const auto take = [](archive* /*writer*/, void* context, const void* bytes,
                       std::size_t count) -> la_ssize_t {
    auto& self = *static_cast<ByteSink*>(context);
    try {
      self.file_.write({static_cast<const char*>(bytes), count});
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  };
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_add_filter(writer, filter_code(compression)) == ARCHIVE_OK &&
        archive_write_set_format_raw(writer) == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(writer, 1) == ARCHIVE_OK &&
        archive_write_open(writer, this, nullptr, take, nullptr) == ARCHIVE_OK &&
        archive_write_header(writer, entry.get()) == ARCHIVE_OK);
}

ByteSink::~ByteSink() = default;

void ByteSink::write(std::string_view bytes) {
  if (!compressor_) return file_.write(bytes);
  check(archive_write_data(compressor_.get(), bytes.data(), bytes.size()) >= 0);
}

void ByteSink::finish() {
  if (compressor_) check(archive_write_close(compressor_.get()) == ARCHIVE_OK);
  file_.publish();
}

void ByteSink::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(compressor_.get());
  throw ResourceError(std::string("cannot compress: ") + (cause == nullptr ? "unknown" : cause));
}

}  // namespace spbench
