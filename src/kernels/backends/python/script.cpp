#include "kernels/backends/python/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <memory>
#include <set>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/embedded.hpp"
#include "base/system/descriptor.hpp"
#include "base/text.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/primitive.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// The words of its import statements, which include the names of all the modules.
std::vector<std::string> imported_words(const std::string& source) {
  std::vector<std::string> words;
  for (std::string line : split_at(source, '\n')) {
    std::ranges::replace_if(
        line, [](char c) { return c == ',' || c == '.' || c == ';'; }, ' ');
    std::istringstream stream(line);
    std::string word;
    if (!(stream >> word) || (word != "import" && word != "from")) continue;
    while (stream >> word) words.push_back(word);
  }
  return words;
}

void add_with_imports(const fs::path& file, const fs::path& folder, std::set<std::string>& files) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored) || !files.insert(file).second) return;
  for (const std::string& word : imported_words(read_whole_file(file))) {
    for (const fs::path& place : {folder, file.parent_path()})
      add_with_imports(place / (word + ".py"), folder, files);
    if (!fs::exists(folder / word / "__init__.py", ignored)) continue;
    for (const auto& member : fs::recursive_directory_iterator(folder / word, ignored)) {
      if (is_python_file(member.path())) add_with_imports(member.path(), folder, files);
    }
  }
}

/// Its docstring's first line, as a phrase.
std::string summary_of(std::string_view source) {
  const std::size_t start = source.find_first_not_of('"');
  const std::string_view line = source.substr(start, source.find_first_of("\"\n", start) - start);
  return std::string(line.substr(0, line.rfind('.')));
}

}  // namespace

std::string Script::source() const {
  if (!path.empty()) return read_whole_file(path);
  std::string file = module;
  std::ranges::replace(file, '.', '/');
  return std::string(embedded_file(fmt::format("{}{}.py", python_folder, file)));
}

std::vector<std::string> Script::files() const {
  std::set<std::string> all;
  if (!path.empty()) add_with_imports(path, fs::path(path).parent_path(), all);
  std::vector<std::string> listed(all.begin(), all.end());
  if (!program.empty()) listed.push_back(program);
  return listed;
}

bool is_python_file(const std::string& path) { return lowercase(path).ends_with(".py"); }

std::vector<Script> shipped_scripts(std::string_view folder) {
  const std::string start = fmt::format("{}spbench_host/{}/", python_folder, folder);
  std::vector<Script> scripts;
  for (const auto& [path, source] : embedded_files()) {
    if (!path.starts_with(start) || path.ends_with("__init__.py")) continue;
    std::string name = fs::path(path).stem();
    const std::string module = fmt::format("spbench_host.{}.{}", folder, name);
    std::ranges::replace(name, '_', '-');
    scripts.push_back({.name = name, .module = module, .summary = summary_of(source)});
  }
  return scripts;
}

bool defines(std::string_view source, std::string_view name) {
  return source.find(fmt::format("\ndef {}(", name)) != std::string_view::npos ||
         source.find(fmt::format("\n{} = ", name)) != std::string_view::npos;
}

std::vector<Registration> script_variants(Script script) {
  const auto kept = std::make_shared<const Script>(std::move(script));
  const std::string source = kept->source();
  // A user's file may come by its functions in any way, so only running it can tell.
  std::vector<const Primitive*> served = all_primitives();
  if (kept->path.empty())
    std::erase_if(served, [&](const Primitive* any) { return !defines(source, any->name); });
  return attach_plugin({.name = kept->name,
                        .summary = kept->summary,
                        .is_prebuilt = source.find("problem.compiler") == std::string::npos,
                        .script = kept},
                       served);
}

std::vector<Registration> package_variants() {
  std::vector<Registration> all;
  for (const Script& script : shipped_scripts("packages"))
    std::ranges::move(script_variants(script), std::back_inserter(all));
  return all;
}

}  // namespace spbench
