// The host's side of include/spbench/plugin.h.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/backends/python/script.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/primitive.hpp"
#include "spbench/plugin.h"

namespace spbench {

/// A plugin's code. It stays in memory to the end, since it may have started threads.
struct LoadedPlugin {
  const spbench_plugin* functions = nullptr;
  std::optional<bool> compile_cached;  ///< Empty if it was built beforehand.
  bool has_own_threads = false;        ///< It brings an OpenMP runtime that is not the host's.
};

/// Throws KernelError if the module is not a plugin that this release can use.
LoadedPlugin open_plugin(const Module& module);

/// Where the code of a variant comes from: a library's module, or a user's file.
class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual bool is_library() const { return false; }
  /// Why a library is missing and how to get it, if it is.
  virtual std::optional<std::string> absence() { return std::nullopt; }
  /// Of a library that is there.
  virtual std::string version() { return {}; }

  /// `constants` are compiler flags that define the case. Throws KernelError.
  virtual LoadedPlugin load(const std::vector<std::string>& constants,
                            const Compiler& compiler) = 0;
};

inline bool is_library(const Variant& variant) {
  return variant.plugin && variant.plugin->is_library();
}
/// It comes from a file or a program that the user has named.
inline bool is_users(const Variant& variant) {
  if (variant.script) return !variant.script->path.empty() || !variant.script->program.empty();
  return variant.plugin && !variant.plugin->is_library();
}
/// It is C or C++.
inline bool is_users_source(const Variant& variant) {
  return variant.plugin && is_users(variant) && !variant.is_prebuilt;
}
inline bool takes_plugin_parameters(const Variant& variant) {
  return is_users_source(variant) || (variant.script && !variant.script->path.empty());
}

/// Gives the variant, which has a plugin or a script, a kernel for each of these primitives that
/// can be presented to it. It is registered once for each format of their plain arrays.
std::vector<Registration> attach_plugin(const Variant& variant,
                                        const std::vector<const Primitive*>& primitives);

}  // namespace spbench
