#pragma once

#include "kernels/formats/format.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Its own name, or else the file's stem.
std::string plugin_name(const PluginOptions& plugin);

/// The same for a rival.
std::string rival_name(const RivalOptions& rival);

/// Attaches each plugin, and each rival that is a program, to every primitive, since only its code
/// can tell which it serves. Nothing is compiled or loaded yet. Throws InputError if a file cannot
/// be read or a name cannot be used.
std::vector<Registration> user_variants(const std::vector<PluginOptions>& plugins,
                                        const std::string& flags,
                                        const std::vector<RivalOptions>& rivals);

}  // namespace spbench
