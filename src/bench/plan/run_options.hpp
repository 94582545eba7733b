// The one declaration of each option of a run. The command line, its help, config files, case
// names, the checks of the values and the worker process all follow from it. Formats and operations
// declare their own options, which are gathered here.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/option.hpp"
#include "data/input/load.hpp"

namespace spbench {

inline constexpr const char* usual_dtype_help =
    "('f' is floating point, 'i' integer and 'c' complex) "
    "[f64; c128 for a complex file]";

/// Several commands take some of the groups.
enum class OptionGroup {
  files,
  input,
  cases,
  formats,
  measuring,
  compiler,
  cache,
  plugins,
  batch,
  output
};

const std::vector<Option>& options_in(OptionGroup group);
const std::vector<Option>& all_run_options();
/// Null if there is none.
const Option* find_run_option(const std::string& name);

/// In a case's name, it gives the number of MPI's processes.
inline constexpr const char* ranks_key = "ranks";
/// In the `key=value` parts of a case's name, every other key is a plugin's macro.
bool is_built_in_key(const std::string& key);

/// Each is an option's name and one value.
using SpeltOptions = std::vector<std::pair<std::string, std::string>>;

/// Those that are not at their default, in a form that `parse_options` turns back exactly.
SpeltOptions spell_options(const RunOptions& options);
RunOptions parse_options(const SpeltOptions& spelt);

LoadSettings load_settings(const RunOptions& options);
/// The files of `--x` and `--with`, which are read once for all the tensors.
std::vector<std::string> side_inputs(const RunOptions& options);

/// A number, or "max".
int parse_thread_count(const std::string& count);
/// Adds one size, or several in the record's spelling, such as 3x2x3.
void add_sizes(const std::string& item, std::vector<std::uint64_t>& dims);

/// "1,3", sorted and without repeats.
std::string modes_text(const std::vector<int>& modes);

}  // namespace spbench
