#include "kernels/backends/plugin/user_plugin.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <exception>
#include <fstream>
#include <optional>
#include <set>
#include <system_error>

#include "base/text.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/registry.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

bool is_shared_library(const std::string& path) {
  std::error_code ignored;
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: cannot open: {}", path, system_error_text()));
  if (!fs::is_regular_file(path, ignored))
    throw InputError(path + ": a plugin must be a regular file");
  std::string start(4, '\0');
  file.read(start.data(), 4);
  if (start == "!<ar")
    throw InputError(path + ": it is a static library; link it with --plugin-flags");
  return start == "\177ELF";
}

/// A library that -L finds when linking must also be found when loading.
std::vector<std::string> with_search_paths(const std::vector<std::string>& flags) {
  std::vector<std::string> all = flags;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with("-L")) continue;
    const std::string folder =
        flags[i] == "-L" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(2);
    if (!folder.empty())
      all.insert(all.end(), {"-Xlinker", "-rpath", "-Xlinker", fs::absolute(folder)});
  }
  return all;
}

class UserPlugin : public Plugin {
 public:
  UserPlugin(const PluginOptions& plugin, const std::string& flags)
      : name(plugin_name(plugin)),
        is_prebuilt(is_shared_library(plugin.path)),
        path_(plugin.path),
        flags_(with_search_paths(split_words(flags))) {}

  // Its headers may change between runs, so it is never cached on disk. Within a run, the cases
  // that have the same constants share one compilation, or one failure.
  LoadedPlugin load(const std::vector<std::string>& constants, const Compiler& compiler) override {
    if (is_prebuilt) return open_plugin(Module(fs::absolute(path_), false));
    const auto [known, is_new] = outcomes_.try_emplace(constants);
    Outcome& outcome = known->second;
    if (is_new) {
      std::vector<std::string> flags = constants;
      flags.insert(flags.end(), flags_.begin(), flags_.end());
      try {
        outcome.plugin = open_plugin(compiler.compile_plugin_file(path_, flags));
      } catch (const Timeout&) {
        // A later case may have more time left.
        outcomes_.erase(known);
        throw;
      } catch (...) {
        outcome.failure = std::current_exception();
      }
    }
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    outcome.plugin.compile_cached = !is_new;
    return outcome.plugin;
  }

  const std::string name;
  const bool is_prebuilt;

 private:
  struct Outcome {
    LoadedPlugin plugin;
    std::exception_ptr failure;
  };

  std::string path_;
  std::vector<std::string> flags_;
  std::map<std::vector<std::string>, Outcome> outcomes_;
};

std::string readable_script(const std::string& path) {
  if (is_shared_library(path)) throw InputError(path + ": it is a shared library, and not Python");
  return fs::absolute(path);
}

std::string executable_of(const RivalOptions& rival) {
  if (rival.path.empty()) return rival_name(rival);
  std::error_code ignored;
  const bool is_there = fs::exists(rival.path, ignored);
  if (!fs::is_regular_file(rival.path, ignored) || access(rival.path.c_str(), X_OK) != 0) {
    throw InputError(fmt::format("--rival: {} {}", rival.path,
                                 is_there ? "is not an executable file" : "does not exist"));
  }
  return fs::absolute(rival.path);
}

/// Empty for a Python package, which the registry has already.
std::optional<Script> script_of(const RivalOptions& rival) {
  if (is_python_file(rival.name)) {
    return Script{.name = rival_name(rival),
                  .path = readable_script(rival.name),
                  .program = executable_of(rival)};
  }
  std::vector<std::string> known;
  for (Script& script : shipped_scripts("programs")) {
    known.push_back(script.name);
    if (script.name != rival.name) continue;
    script.program = executable_of(rival);
    return script;
  }
  for (const Script& script : shipped_scripts("packages")) {
    known.push_back(script.name);
    if (script.name != rival.name) continue;
    if (rival.path.empty()) return std::nullopt;
    throw InputError(fmt::format(
        "--rival: {} is a Python package, so it takes no path; --python names its interpreter",
        rival.name));
  }
  throw InputError(
      fmt::format("--rival: {} is not one of {}, and not a .py file that declares another",
                  excerpt(rival.name), fmt::join(known, ", ")));
}

}  // namespace

std::string rival_name(const RivalOptions& rival) {
  return is_python_file(rival.name) ? fs::path(rival.name).stem().string() : rival.name;
}

std::string plugin_name(const PluginOptions& plugin) {
  return plugin.name.empty() ? fs::path(plugin.path).stem().string() : plugin.name;
}

std::vector<Registration> user_variants(const std::vector<PluginOptions>& plugins,
                                        const std::string& flags,
                                        const std::vector<RivalOptions>& rivals) {
  // These names were refused when the plugin interface was released. The list must never grow: a
  // plugin takes the place of any later variant that has its name.
  std::set<std::string> taken{"all",    "rows",   "balanced",  "merge",   "reference",
                              "eigen",  "mkl",    "graphblas", "librsb",  "segmented",
                              "serial", "csc",    "ell",       "sell",    "bsr",
                              "dia",    "levels", "slim",      "features"};
  const auto claim = [&](const std::string& name, const std::string& path, const char* cure) {
    const bool has_separator = name.find_first_of("/,") != std::string::npos;
    if (has_separator || !taken.insert(name).second) {
      throw InputError(fmt::format("{}: the name {} {}; {}", path, excerpt(name),
                                   has_separator ? "has a slash or a comma" : "is taken", cure));
    }
  };
  std::vector<Registration> variants;
  const auto add = [&](std::vector<Registration> more) {
    std::ranges::move(more, std::back_inserter(variants));
  };
  for (const PluginOptions& given : plugins) {
    if (is_python_file(given.path)) {
      add(script_variants({plugin_name(given), readable_script(given.path)}));
    } else {
      const auto plugin = std::make_shared<UserPlugin>(given, flags);
      add(attach_plugin(
          {.name = plugin->name, .is_prebuilt = plugin->is_prebuilt, .plugin = plugin},
          all_primitives()));
    }
    claim(plugin_name(given), given.path, "give another with --plugin NAME=FILE");
  }
  for (const RivalOptions& rival : rivals) {
    const std::optional<Script> script = script_of(rival);
    if (!script) continue;
    claim(script->name, "--rival " + rival.name, "rename the file or the plugin");
    add(script_variants(*script));
  }
  return variants;
}

}  // namespace spbench
