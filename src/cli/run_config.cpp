#include "cli/run_config.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/embedded.hpp"
#include "base/nesting.hpp"
#include "base/system/descriptor.hpp"
#include "bench/plan/run_options.hpp"
#include "cli/arguments.hpp"
#include "data/collection/named_input.hpp"
#include "kernels/backends/python/script.hpp"

namespace spbench::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suite_folder = "data/suites/";

/// Each option's values, as the command line would spell them.
using Settings = std::map<std::string, std::vector<std::string>>;

bool is_switch(const CLI::Option& option) { return option.get_items_expected_max() == 0; }

Settings overlaid(Settings stronger, const Settings& weaker) {
  // These are two names for one option.
  for (const auto& [name, other] : {std::pair{"k", "rank"}, std::pair{"rank", "k"}}) {
    if (stronger.contains(name) && weaker.contains(other))
      stronger.emplace(other, stronger.at(name));
  }
  // These add up, and of two with one key the later counts.
  for (const char* keyed : {"label", "rival"}) {
    if (stronger.contains(keyed) && weaker.contains(keyed))
      stronger[keyed].insert(stronger[keyed].begin(), weaker.at(keyed).begin(),
                             weaker.at(keyed).end());
  }
  stronger.insert(weaker.begin(), weaker.end());
  return stronger;
}

Settings settings_of(const CLI::App& given) {
  Settings settings;
  for (const CLI::Option* option : given.get_options()) {
    if (option->count() == 0) continue;
    auto& values = settings[option->get_positional() ? "tns" : option->get_lnames().front()];
    values.insert(values.end(), option->results().begin(), option->results().end());
  }
  return settings;
}

RunCommand parse_settings(const Settings& settings) {
  RunCommand run;
  CLI::App command;
  add_run_options(command, run);
  std::vector<std::string> words;
  for (const auto& [name, values] : settings) {
    const bool has_value = !is_switch(*command.get_option("--" + name));
    for (const std::string& value : values) {
      words.push_back(has_value ? "--" + name : fmt::format("--{}={}", name, value));
      if (has_value) words.push_back(value);
    }
  }
  // CLI11 takes its words from the back.
  std::ranges::reverse(words);
  try {
    command.parse(words);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  return run;
}

class ConfigFile {
 public:
  ConfigFile(const std::string& name, const CLI::App& command) : name_(name), command_(command) {
    std::error_code ignored;
    const auto suite = embedded_files().find(fmt::format("{}{}.toml", suite_folder, name));
    const bool is_suite = suite != embedded_files().end() && !fs::is_regular_file(name, ignored);
    if (!is_suite && name != "-" && !fs::exists(name, ignored)) {
      throw InputError(fmt::format("--config: {} is not a file, and not one of the suites {}", name,
                                   fmt::join(suite_names(), ", ")));
    }
    const std::string text = is_suite ? std::string(suite->second) : read_whole_file(name);
    try {
      refuse_deep_toml(text);
      document_ = toml::parse(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    } catch (const toml::parse_error& error) {
      refuse(error.source(), error.description());
    }
  }

  Settings top_level() const { return read_table(document_); }

  std::vector<Settings> tensors() const {
    std::vector<Settings> all;
    const toml::node* node = document_.get("tensor");
    if (node == nullptr) return all;
    if (!node->is_array_of_tables()) refuse(node->source(), "write each tensor as [[tensor]]");
    for (const toml::node& table : *node->as_array()) {
      all.push_back(read_table(*table.as_table()));
      if (all.back()["tns"].empty()) refuse(table.source(), "this [[tensor]] has no tns");
    }
    return all;
  }

 private:
  [[noreturn]] void refuse(const toml::source_region& where, std::string_view why) const {
    throw InputError(fmt::format("{}:{}: {}", name_, where.begin.line, why));
  }

  Settings read_table(const toml::table& table) const {
    const bool is_top = &table == &document_;
    Settings settings;
    for (const auto& [key, node] : table) {
      std::string name(key.str());
      if (is_top && name == "tensor") continue;
      std::ranges::replace(name, '_', '-');
      try {
        const CLI::Option* option = command_.get_option_no_throw("--" + name);
        if (option == nullptr || name == "config" || "--" + name == mpi_flag || name == "help")
          throw InputError(excerpt(key.str()) +
                           " is not an option that a file can set; see spbench run --help");
        if (!is_top && is_for_whole_run(*option))
          throw InputError(name + " is for the whole run, so put it above the first [[tensor]]");
        if (!settings.emplace(name, read_values(node, name, *option)).second)
          throw InputError(name + " is set twice");
        // By itself, so that an error has its line.
        parse_settings({{name, settings[name]}});
      } catch (const InputError& error) {
        refuse(node.source(), error.what());
      }
    }
    return settings;
  }

  std::vector<std::string> read_values(const toml::node& node, const std::string& name,
                                       const CLI::Option& option) const {
    if (is_switch(option)) {
      if (!node.is_boolean()) throw InputError(name + " takes true or false");
      return std::vector<std::string>(node.value_or(false) ? 1 : 0, "true");
    }
    if (!node.is_array()) return {beside_file(name, read_scalar(node, name))};
    const bool takes_several = option.get_type_name() == "LIST" || option.get_expected_max() > 1;
    if (!takes_several && node.as_array()->size() != 1) throw InputError(name + " takes one value");
    std::vector<std::string> values;
    for (const toml::node& item : *node.as_array())
      values.push_back(beside_file(name, read_scalar(item, name)));
    return values;
  }

  static std::string read_scalar(const toml::node& node, const std::string& name) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    throw InputError(name + " takes text or numbers");
  }

  /// An input's path starts from the file's folder, so that the two can move together.
  std::string beside_file(const std::string& name, const std::string& value) const {
    const auto moved = [&](const std::string& path) {
      return (fs::path(name_).parent_path() / path).string();
    };
    const std::size_t start = name == "plugin" || name == "rival" ? value.find('=') + 1 : 0;
    if (name == "rival") {
      const std::string rival = start == 0 ? value : value.substr(0, start - 1);
      return (is_python_file(rival) ? moved(rival) : rival) +
             (start == 0 ? "" : '=' + moved(value.substr(start)));
    }
    if (name == "python" && value.find('/') != std::string::npos) return moved(value);
    const Option* option = find_run_option(name);
    const bool is_input = option != nullptr && option->names_input_file;
    if (!is_input || value == "-" || is_named_input(value)) return value;
    return value.substr(0, start) + moved(value.substr(start));
  }

  std::string name_;
  const CLI::App& command_;
  toml::table document_;
};

}  // namespace

std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with(suite_folder)) names.push_back(fs::path(path).stem());
  }
  return names;
}

ConfiguredRun apply_config(const std::string& config, const CLI::App& given) {
  const ConfigFile file(config, given);
  Settings top = file.top_level();
  Settings overrides = settings_of(given);
  std::vector<Settings> tensors = file.tensors();
  // Tensors add up, where other options override.
  std::vector<std::string> loose = top["tns"];
  loose.insert(loose.end(), overrides["tns"].begin(), overrides["tns"].end());
  overrides.erase("tns");
  if (!loose.empty() || tensors.empty()) tensors.insert(tensors.begin(), {{"tns", loose}});

  ConfiguredRun run{parse_settings(overlaid(overrides, top)), {}};
  for (const Settings& own : tensors) {
    run.batch.sweeps.push_back(parse_settings(overlaid(overrides, overlaid(own, top))).options);
    if (run.batch.sweeps.size() > 1) run.batch.sweeps.back().result_file.clear();
  }
  return run;
}

}  // namespace spbench::cli
