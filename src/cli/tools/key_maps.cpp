#include "cli/tools/key_maps.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/system/descriptor.hpp"
#include "data/io/bytes/file_names.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

std::string map_path(const fs::path& tensor, bool by_whole_name, std::size_t mode = 1) {
  const std::string name = by_whole_name ? tensor.filename().string() : tensor_name(tensor);
  return tensor.parent_path() / fmt::format("{}-mode-{}.map", name, mode);
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Another tensor whose maps exist under the same usual names, or else an empty string.
std::string find_namesake(const fs::path& tensor) {
  if (!is_there(map_path(tensor, false))) return "";
  std::error_code ignored;
  for (const fs::path& other : fs::directory_iterator(tensor.parent_path() / ".", ignored)) {
    if (form_of(other) && tensor_name(other) == tensor_name(tensor) &&
        other.filename() != tensor.filename() && !is_there(map_path(other, true)))
      return other.filename();
  }
  return "";
}

}  // namespace

KeyMaps::KeyMaps(const std::string& tensor_path, std::size_t order)
    : claim_(map_path(tensor_path, false)) {
  const std::string namesake = find_namesake(fs::path(".") / tensor_path);
  const bool by_whole_name =
      is_there(map_path(tensor_path, true)) || (!namesake.empty() && !is_there(tensor_path));
  if (!by_whole_name) sharer_ = namesake;
  for (std::size_t mode = 1; mode <= order; ++mode)
    files_.emplace_back(paths_.emplace_back(map_path(tensor_path, by_whole_name, mode)));
}

void KeyMaps::write(const std::vector<std::vector<std::string>>& keys, Observer& observer) {
  for (std::size_t mode = 0; mode < keys.size(); ++mode) {
    std::string text;
    bool has_line_break = false;
    for (const std::string& key : keys[mode]) {
      for (const char c : key) {
        const bool breaks_line = c == '\n' || c == '\r';
        has_line_break = has_line_break || breaks_line;
        if (breaks_line) {
          text += c == '\n' ? "\\n" : "\\r";
        } else {
          text += c;
        }
      }
      text += '\n';
    }
    if (!sharer_.empty() && is_there(paths_[mode]) && read_whole_file(paths_[mode]) != text) {
      throw InputError(fmt::format(
          "{} may hold the keys of {}, which would be lost; remove that tensor, or choose another "
          "name for this one",
          paths_[mode], sharer_));
    }
    files_[mode].write(text);
    if (has_line_break)
      observer.on_warning(paths_[mode] + ": a line break inside a key is written as \\n or \\r");
  }
}

void KeyMaps::publish() {
  for (OutputFile& file : files_) file.publish();
}

}  // namespace spbench
