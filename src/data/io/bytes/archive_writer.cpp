#include "data/io/bytes/archive_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <new>
#include <utility>

namespace spbench {

ArchiveWriter::ArchiveWriter(Output output)
    : output_(std::move(output)), writer_(archive_write_new()) {
  if (writer_ == nullptr) throw std::bad_alloc();
}

ArchiveWriter::~ArchiveWriter() { archive_write_free(writer_); }

std::unique_ptr<ArchiveWriter> ArchiveWriter::stream(int filter, Output output) {
  auto self = std::make_unique<ArchiveWriter>(std::move(output));
  self->check(archive_write_add_filter(self->writer_, filter) == ARCHIVE_OK &&
              archive_write_set_format_raw(self->writer_) == ARCHIVE_OK);
  self->open();
  self->start_member("", 0);
  return self;
}

std::unique_ptr<ArchiveWriter> ArchiveWriter::zip(Output output) {
  auto self = std::make_unique<ArchiveWriter>(std::move(output));
  // The default level takes several times as long on arrays of indices, for little gain.
  self->check(archive_write_set_format_zip(self->writer_) == ARCHIVE_OK &&
              archive_write_set_options(self->writer_, "zip:compression-level=1") == ARCHIVE_OK);
  self->open();
  return self;
}

void ArchiveWriter::open() {
  const auto take = [](archive* /*writer*/, void* context, const void* bytes,
                       std::size_t count) -> la_ssize_t {
    auto& self = *static_cast<ArchiveWriter*>(context);
    try {
      self.output_({static_cast<const char*>(bytes), count});
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  };
  check(archive_write_set_bytes_in_last_block(writer_, 1) == ARCHIVE_OK &&
        archive_write_open(writer_, this, nullptr, take, nullptr) == ARCHIVE_OK);
}

void ArchiveWriter::start_member(const std::string& name, Index bytes) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) throw std::bad_alloc();
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_perm(entry.get(), 0644);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(bytes));
  check(archive_write_header(writer_, entry.get()) == ARCHIVE_OK);
}

void ArchiveWriter::write(std::string_view bytes) {
  check(archive_write_data(writer_, bytes.data(), bytes.size()) >= 0);
}

void ArchiveWriter::finish() { check(archive_write_close(writer_) == ARCHIVE_OK); }

void ArchiveWriter::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!succeeded) refuse_to_compress(archive_error_string(writer_));
}

}  // namespace spbench
