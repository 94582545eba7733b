// Kernels that are Python files: a user's own, and the rivals in python/spbench_host.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/formats/format.hpp"

namespace spbench {

struct Script {
  std::string name;
  std::string path{};     ///< Of a user's file. It is empty for one of ours.
  std::string module{};   ///< For one of ours, as "spbench_host.packages.scipy".
  std::string program{};  ///< The executable that `--rival` names, if any.
  std::string summary{};

  /// Throws InputError if a user's file cannot be read.
  std::string source() const;
  /// What a result depends on: a user's file, the modules beside it that it imports, the program.
  std::vector<std::string> files() const;
};

inline constexpr std::string_view python_folder = "python/";

bool is_python_file(const std::string& path);

/// Those in one folder of python/spbench_host.
std::vector<Script> shipped_scripts(std::string_view folder);

/// True if the source defines this name at its top level.
bool defines(std::string_view source, std::string_view name);

/// A variant for each primitive that the script may serve. Nothing is started yet.
std::vector<Registration> script_variants(Script script);

/// The rivals that pip installs, whether or not they are there.
std::vector<Registration> package_variants();

}  // namespace spbench
