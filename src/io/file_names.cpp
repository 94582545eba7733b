#include "io/file_names.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <set>

#include "base/text.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) { return lowercase(path.extension().string()); }

template <class Meaning>
using Extensions = std::array<std::pair<std::string_view, Meaning>, 4>;

constexpr Extensions<FileForm> forms{{{".tns", FileForm::frostt},
                                      {".mtx", FileForm::matrix_market},
                                      {".ttx", FileForm::matrix_market_tensor},
                                      {".bin", FileForm::splatt}}};
constexpr Extensions<Compression> compressions{{{".gz", Compression::gzip},
                                                {".zst", Compression::zstd},
                                                {".xz", Compression::xz},
                                                {".bz2", Compression::bzip2}}};

template <class Meaning>
std::optional<Meaning> look_up(const Extensions<Meaning>& known, const fs::path& path) {
  for (const auto& [extension, meaning] : known) {
    if (extension == extension_of(path)) return meaning;
  }
  return std::nullopt;
}

template <class Meaning>
std::string list(const Extensions<Meaning>& known) {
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
  return look_up(compressions, path).value_or(Compression::none);
}

std::optional<FileForm> form_of(const fs::path& path) {
  return look_up(forms, compression_of(path) == Compression::none ? path : path.stem());
}

std::string writable_extensions() {
  return fmt::format("one of{}, then perhaps one of{}", list(forms), list(compressions));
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
