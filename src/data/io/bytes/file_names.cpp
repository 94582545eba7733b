#include "data/io/bytes/file_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) { return lowercase(path.extension().string()); }

template <class Meaning, std::size_t Count>
using Extensions = std::array<std::pair<std::string_view, Meaning>, Count>;

constexpr Extensions<FileForm, 5> forms{{{".tns", FileForm::frostt},
                                         {".mtx", FileForm::matrix_market},
                                         {".ttx", FileForm::matrix_market_tensor},
                                         {".bin", FileForm::splatt},
                                         {".npz", FileForm::npz}}};
constexpr Extensions<Compression, 4> compressions{{{".gz", Compression::gzip},
                                                   {".zst", Compression::zstd},
                                                   {".xz", Compression::xz},
                                                   {".bz2", Compression::bzip2}}};

template <class Meaning, std::size_t Count>
std::optional<Meaning> look_up(const Extensions<Meaning, Count>& known, const std::string& wanted) {
  for (const auto& [extension, meaning] : known) {
    if (extension == wanted) return meaning;
  }
  return std::nullopt;
}

template <class Meaning, std::size_t Count>
std::string list(const Extensions<Meaning, Count>& known) {
  std::string text;
  for (const auto& entry : known) text += fmt::format(" {}", entry.first);
  return text;
}

bool is_wrapped(const fs::path& path) {
  static const std::set<std::string> archives{".tar", ".tgz", ".txz", ".tbz2", ".zip"};
  return compression_of(path) != Compression::none || archives.contains(extension_of(path));
}

}  // namespace

Compression compression_of(const fs::path& path) {
  return look_up(compressions, extension_of(path)).value_or(Compression::none);
}

std::string content_extension(const fs::path& path) {
  return extension_of(compression_of(path) == Compression::none ? path : path.stem());
}

std::optional<FileForm> form_of(const fs::path& path) {
  return look_up(forms, content_extension(path));
}

std::string writable_extensions() {
  return fmt::format("one of{}, optionally followed by one of{}", list(forms), list(compressions));
}

bool names_a_format(const fs::path& path) {
  static const std::vector<std::string> well_known = split_words(
      "7z adoc arrow avro bmp csv db doc docx eps feather gif h5 hb hdf5 htm html ini ipynb jpeg "
      "jpg json jsonl lz4 markdown mat md nc ndjson npy ods odt parquet pdf pickle pkl png ppt "
      "pptx "
      "ps pt rar rb rdata rds rst rtf sql sqlite svg tex tif tiff toml tsv typ webp xhtml xls xlsx "
      "xml yaml yml");
  const std::string extension = extension_of(path);
  return form_of(path) || is_wrapped(path) ||
         (!extension.empty() && std::ranges::count(well_known, extension.substr(1)) > 0);
}

void refuse_named_format(const std::string& path, const std::string& advice) {
  if (!names_a_format(path)) return;
  throw InputError(
      fmt::format("{}: this command cannot write a {} file; {}", path, extension_of(path), advice));
}

std::string uncompressed_name(const std::string& path) {
  return compression_of(path) == Compression::none ? path
                                                   : fs::path(path).replace_extension().string();
}

std::string tensor_name(const fs::path& path) {
  fs::path name = fs::path(display_name(path)).filename();
  while (is_wrapped(name)) name = name.stem();
  const std::string extension = extension_of(name);
  if (extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0) {
    name = name.stem();
  }
  return name;
}

}  // namespace spbench
