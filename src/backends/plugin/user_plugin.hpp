#pragma once

#include "formats/format.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Its own name, or else the file's stem.
std::string plugin_name(const PluginOptions& plugin);

/// A variant for each of the options' plugins. Nothing is compiled or loaded yet.
/// Throws InputError if a file cannot be read or a name cannot be used.
std::vector<Variant> user_variants(const RunOptions& options);

}  // namespace spbench
