#include "io/compressor.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include <exception>
#include <new>
#include <vector>

#include "spbench/error.hpp"

namespace spbench {
namespace {

[[noreturn]] void refuse(const char* cause) {
  throw ResourceError(std::string("cannot compress: ") + (cause == nullptr ? "unknown" : cause));
}

class ArchiveCompressor : public Compressor {
 public:
  ArchiveCompressor(int filter, OutputFile& file) : file_(file) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    if (!writer_ || !entry) throw std::bad_alloc();
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_add_filter(writer_.get(), filter) == ARCHIVE_OK &&
          archive_write_set_format_raw(writer_.get()) == ARCHIVE_OK &&
          archive_write_set_bytes_in_last_block(writer_.get(), 1) == ARCHIVE_OK &&
          archive_write_open(writer_.get(), this, nullptr, take, nullptr) == ARCHIVE_OK &&
          archive_write_header(writer_.get(), entry.get()) == ARCHIVE_OK);
  }

  void write(std::string_view bytes) override {
    check(archive_write_data(writer_.get(), bytes.data(), bytes.size()) >= 0);
  }

  void finish() override { check(archive_write_close(writer_.get()) == ARCHIVE_OK); }

 private:
  static la_ssize_t take(archive* /*writer*/, void* context, const void* bytes, std::size_t count) {
    auto& self = *static_cast<ArchiveCompressor*>(context);
    try {
      self.file_.write({static_cast<const char*>(bytes), count});
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) refuse(archive_error_string(writer_.get()));
  }

  OutputFile& file_;
  std::exception_ptr failure_;  ///< Carries an exception past libarchive's C frames.
  std::unique_ptr<archive, int (*)(archive*)> writer_{archive_write_new(), archive_write_free};
};

/// libarchive 3.6 writes zstd without a checksum, so damage would read back as other numbers.
class ZstdCompressor : public Compressor {
 public:
  explicit ZstdCompressor(OutputFile& file) : file_(file) {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void write(std::string_view bytes) override {
    for (ZSTD_inBuffer input{bytes.data(), bytes.size(), 0}; input.pos < input.size;) {
      step(input, ZSTD_e_continue);
    }
  }

  void finish() override {
    for (ZSTD_inBuffer nothing{}; step(nothing, ZSTD_e_end) > 0;) {
    }
  }

 private:
  /// Returns how much is still held back.
  std::size_t step(ZSTD_inBuffer& input, ZSTD_EndDirective directive) {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const std::size_t held = ZSTD_compressStream2(context_.get(), &output, &input, directive);
    if (ZSTD_isError(held) != 0) refuse(ZSTD_getErrorName(held));
    file_.write({buffer_.data(), output.pos});
    return held;
  }

  OutputFile& file_;
  std::vector<char> buffer_ = std::vector<char>(ZSTD_CStreamOutSize());
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Compression compression, OutputFile& file) {
  switch (compression) {
    case Compression::gzip: return std::make_unique<ArchiveCompressor>(ARCHIVE_FILTER_GZIP, file);
    case Compression::xz: return std::make_unique<ArchiveCompressor>(ARCHIVE_FILTER_XZ, file);
    case Compression::bzip2: return std::make_unique<ArchiveCompressor>(ARCHIVE_FILTER_BZIP2, file);
    case Compression::zstd: return std::make_unique<ZstdCompressor>(file);
    default: return nullptr;
  }
}

}  // namespace spbench
