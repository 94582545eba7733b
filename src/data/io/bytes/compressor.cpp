#include "data/io/bytes/compressor.hpp"

#include <archive.h>
#include <zstd.h>

#include <new>
#include <vector>

#include "data/io/bytes/archive_writer.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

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
    if (ZSTD_isError(held) != 0) refuse_to_compress(ZSTD_getErrorName(held));
    file_.write({buffer_.data(), output.pos});
    return held;
  }

  OutputFile& file_;
  std::vector<char> buffer_ = std::vector<char>(ZSTD_CStreamOutSize());
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
};

}  // namespace

void refuse_to_compress(const char* cause) {
  throw ResourceError(std::string("cannot compress: ") + (cause == nullptr ? "unknown" : cause));
}

std::unique_ptr<Compressor> make_compressor(Compression compression, OutputFile& file) {
  const auto output = [&file](std::string_view bytes) { file.write(bytes); };
  switch (compression) {
    case Compression::gzip: return ArchiveWriter::stream(ARCHIVE_FILTER_GZIP, output);
    case Compression::xz: return ArchiveWriter::stream(ARCHIVE_FILTER_XZ, output);
    case Compression::bzip2: return ArchiveWriter::stream(ARCHIVE_FILTER_BZIP2, output);
    case Compression::zstd: return std::make_unique<ZstdCompressor>(file);
    default: return nullptr;
  }
}

}  // namespace spbench
