#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "core/output_file.hpp"

struct archive;

namespace spbench {

/// An OutputFile that is compressed if its name says so.
class ByteSink {
 public:
  explicit ByteSink(const std::string& path);
  ~ByteSink();
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;

  void write(std::string_view bytes);

  /// Without this call, no file appears.
  void finish();

 private:
  void check(bool succeeded) const;

  OutputFile file_;
  std::exception_ptr failure_;  ///< Carries an exception past libarchive's C frames.
  std::unique_ptr<archive, int (*)(archive*)> compressor_;
};

}  // namespace spbench
