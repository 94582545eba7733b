#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/index.hpp"
#include "data/io/bytes/compressor.hpp"

struct archive;

namespace spbench {

/// Writes through libarchive. Throws ResourceError, and whatever the output throws.
class ArchiveWriter : public Compressor {
 public:
  using Output = std::function<void(std::string_view bytes)>;

  /// One stream, compressed by one of libarchive's filters.
  static std::unique_ptr<ArchiveWriter> stream(int filter, Output output);
  /// A zip, whose members must each be started before they are written.
  static std::unique_ptr<ArchiveWriter> zip(Output output);

  explicit ArchiveWriter(Output output);
  ~ArchiveWriter() override;
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;

  void start_member(const std::string& name, Index bytes);
  void write(std::string_view bytes) override;
  void finish() override;

 private:
  void open();
  void check(bool succeeded) const;

  Output output_;
  std::exception_ptr failure_;  ///< Carries an exception past libarchive's C frames.
  archive* writer_;
};

}  // namespace spbench
