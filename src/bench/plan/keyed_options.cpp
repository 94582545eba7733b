#include "bench/plan/keyed_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include "base/lists.hpp"
#include "bench/plan/run_options.hpp"
#include "kernels/backends/python/script.hpp"

namespace spbench {
namespace {

std::pair<std::string, std::string> split_at_equals(const std::string& text, const char* flag,
                                                    const char* example) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("{}: {} is not of the form {}", flag, excerpt(text), example));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

bool is_identifier(const std::string& name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return name.find_first_not_of("0123456789") == 0 && std::ranges::all_of(name, is_allowed);
}

void validate_macro(const std::string& name, const std::vector<std::string>& values) {
  const auto refuse = [&](const char* why) {
    throw InputError(fmt::format("--plugin-param: {} {}", excerpt(name), why));
  };
  if (!is_identifier(name)) refuse("cannot be the name of a macro");
  if (name.starts_with("SPBENCH_") || is_built_in_key(name))
    refuse("is a name that spbench uses itself; choose another, such as BLOCK");
  if (values.empty() || std::ranges::any_of(values, &std::string::empty))
    refuse("has an empty value");
  for (const std::string& value : values) {
    if (value.find_first_of("/,") != std::string::npos || printable(value) != value)
      refuse(
          "has a value with a slash, a comma or a control character, which a case's name cannot "
          "hold");
  }
}

}  // namespace

Option plugin_parameter_option() {
  const auto add = [](RunOptions& run, const std::string& text) {
    const auto [name, list] = split_at_equals(text, "--plugin-param", "BLOCK=4,8,16");
    std::istringstream items(list + ',');
    for (std::string item; std::getline(items, item, ',');)
      run.plugin_parameters[name].push_back(item);
  };
  const auto spell = [](const RunOptions& run) {
    Option::Words words;
    for (const auto& [name, values] : run.plugin_parameters)
      words.push_back(fmt::format("{}={}", name, fmt::join(values, ",")));
    return words;
  };
  return {"plugin-param",
          Option::Takes::repeats,
          "NAME=LIST",
          "Time the plugin once for each value: a macro in C++, or problem.params[NAME] in Python",
          add,
          spell};
}

Option rival_option() {
  const auto add = [](RunOptions& run, const std::string& text) {
    const std::size_t equals = text.find('=');
    const RivalOptions rival{text.substr(0, equals),
                             equals == std::string::npos ? "" : text.substr(equals + 1)};
    if (text.ends_with('='))
      throw InputError(fmt::format("--rival: {} has no path", excerpt(text)));
    // The command line may give a path to one that a suite has named.
    std::erase_if(run.rivals, [&](const RivalOptions& other) { return other.name == rival.name; });
    run.rivals.push_back(rival);
  };
  const auto spell = [](const RunOptions& run) {
    Option::Words words;
    for (const auto& [name, path] : run.rivals)
      words.push_back(path.empty() ? name : fmt::format("{}={}", name, path));
    return words;
  };
  const auto names_in = [](std::string_view folder) {
    std::vector<std::string> names;
    for (const Script& script : shipped_scripts(folder)) names.push_back(script.name);
    return fmt::to_string(fmt::join(names, ", "));
  };
  return {"rival",
          Option::Takes::repeats,
          "NAME[=PATH]",
          fmt::format("Also time a program that you have built: {}. Without a path, a rival runs "
                      "if it is installed, and may be a package: {}",
                      names_in("programs"), names_in("packages")),
          add,
          spell};
}

Option label_option() {
  const auto add = [](RunOptions& run, const std::string& text) {
    const auto [key, value] = split_at_equals(text, "--label", "commit=abc123");
    run.labels[key] = value;
  };
  const auto spell = [](const RunOptions& run) {
    Option::Words words;
    for (const auto& [key, value] : run.labels) words.push_back(key + '=' + value);
    return words;
  };
  return {"label",
          Option::Takes::repeats,
          "KEY=VALUE",
          "Store a label, such as commit=abc123, in each record; 'spbench report --trend' uses it",
          add,
          spell};
}

void warn_of_idle_macros(const RunOptions& options, const std::string& plugin_file,
                         const Compiler& compiler, Observer& observer) {
  const auto source_with = [&](const std::string& varied, const std::string& value) {
    std::vector<std::string> flags = split_words(options.plugin_flags);
    for (const auto& [name, values] : options.plugin_parameters)
      flags.push_back(fmt::format("-D{}={}", name, name == varied ? value : values.front()));
    return compiler.until(Deadline(options.timeout_seconds)).preprocessed(plugin_file, flags);
  };
  for (const auto& parameter : options.plugin_parameters) {
    const std::string& name = parameter.first;
    const std::vector<std::string> values = axis(parameter.second);
    if (values.size() < 2) continue;
    const std::string first = source_with(name, values.front());
    const auto is_alike = [&](const std::string& value) {
      return source_with(name, value) == first;
    };
    if (first.empty() || !std::all_of(values.begin() + 1, values.end(), is_alike)) continue;
    observer.on_warning(
        fmt::format("--plugin-param {0} seems to change nothing in {1}; check its spelling, and "
                    "put any #define {0} inside #ifndef {0}",
                    name, plugin_file));
  }
}

void validate_keyed_options(const RunOptions& options) {
  for (const auto& [name, values] : options.plugin_parameters) validate_macro(name, values);
  for (const auto& [key, value] : options.labels) {
    // An empty value is most likely a shell variable that was not set.
    if (key.empty() || value.empty() || key.find('=') != std::string::npos) {
      throw InputError(fmt::format("--label: {} needs a key and a value, as in commit=abc123",
                                   excerpt(key + '=' + value)));
    }
  }
}

}  // namespace spbench
