// What a file's name says. Names label tensors and steer writing. Reading mostly goes by content.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace spbench {

enum class FileForm { frostt, matrix_market, matrix_market_tensor, splatt, npz };
enum class Compression { none, gzip, zstd, xz, bzip2 };

Compression compression_of(const std::filesystem::path& path);

/// The extension before any that names a compression, in lower case: ".tns" for nips.TNS.gz.
std::string content_extension(const std::filesystem::path& path);

/// The form that spbench writes under that extension.
std::optional<FileForm> form_of(const std::filesystem::path& path);

/// A dense array, which only --x and --write-result take.
inline bool is_npy(const std::filesystem::path& path) { return content_extension(path) == ".npy"; }

inline bool is_for_numpy(const std::filesystem::path& path) {
  return is_npy(path) || form_of(path) == FileForm::npz;
}

/// The extensions that `form_of` and `compression_of` know, in words.
std::string writable_extensions();

/// True if the name's extension promises a certain format, as .pdf, .csv and .tns.gz do. A name
/// such as out, out.txt or run.17 promises none.
bool names_a_format(const std::filesystem::path& path);

/// For a name that promises a format which the command cannot write. `advice` says what it can.
/// Throws InputError.
void refuse_named_format(const std::string& path, const std::string& advice);

/// Without an extension that names a compression.
std::string uncompressed_name(const std::string& path);

/// The file's name without its extensions: "nips" for data/nips.tns.gz, but "web-0.5" for
/// web-0.5.mtx, since only those of compression and archives and one more are dropped.
std::string tensor_name(const std::filesystem::path& path);

/// How messages name an input.
inline std::string display_name(const std::string& path) { return path == "-" ? "stdin" : path; }

}  // namespace spbench
