// What a file's name says. Reading goes by content; names label tensors and steer writing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace spbench {

enum class FileForm { frostt, matrix_market, matrix_market_tensor, splatt };
enum class Compression { none, gzip, zstd, xz, bzip2 };

Compression compression_of(const std::filesystem::path& path);

/// By the extension before any that names a compression.
std::optional<FileForm> form_of(const std::filesystem::path& path);

/// The extensions that those two know, in words.
std::string writable_extensions();

inline bool has_tensor_extension(const std::filesystem::path& path) {
  return form_of(path).has_value();
}

/// The file's name without its extensions: "nips" for data/nips.tns.gz, but "web-0.5" for
/// web-0.5.mtx, since only those of compression and archives and one more are dropped.
std::string tensor_name(const std::filesystem::path& path);

/// How messages name an input.
inline std::string display_name(const std::string& path) { return path == "-" ? "stdin" : path; }

}  // namespace spbench
