#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/system/output_file.hpp"
#include "data/io/bytes/compressor.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench {

/// An OutputFile that is compressed if its name says so.
class ByteSink {
 public:
  explicit ByteSink(const std::string& path)
      : path_(path), file_(path), compressor_(make_compressor(compression_of(path), file_)) {}

  const std::string& path() const { return path_; }

  void write(std::string_view bytes) {
    compressor_ ? compressor_->write(bytes) : file_.write(bytes);
  }

  /// Without this call, no file appears.
  void finish() {
    if (compressor_) compressor_->finish();
    file_.publish();
  }

 private:
  std::string path_;
  OutputFile file_;
  std::unique_ptr<Compressor> compressor_;
};

}  // namespace spbench
