#include "kernels/backends/plugin/plugin.hpp"

#include <fmt/format.h>

#include "base/system/float_mode.hpp"

namespace spbench {

LoadedPlugin open_plugin(const Module& module) {
  module.keep_loaded();
  const auto get =
      reinterpret_cast<decltype(&spbench_get_plugin)>(module.symbol("spbench_get_plugin"));
  const FloatModeGuard guard;
  const spbench_plugin* functions = get();
  constexpr std::size_t size_in_version_1 = offsetof(spbench_plugin, release) + sizeof(void*);
  if (functions == nullptr || functions->size < size_in_version_1 ||
      functions->compute == nullptr) {
    throw KernelError("spbench_get_plugin must return a struct with its size and `compute` set");
  }
  if (functions->version < 1 || functions->version > SPBENCH_PLUGIN_VERSION) {
    throw KernelError(fmt::format(
        "the plugin is for version {} of the interface, and this spbench has version {}",
        functions->version, SPBENCH_PLUGIN_VERSION));
  }
  // LLVM's and Intel's runtimes have this entry point, and GCC's lacks it.
  return {functions, std::nullopt, module.brings_its_own("__kmpc_fork_call")};
}

std::vector<Registration> attach_plugin(const Variant& variant,
                                        const std::vector<const Primitive*>& primitives) {
  std::vector<Registration> all;
  for (const Primitive* primitive : primitives) {
    const std::optional<PluginForm>& form = primitive->plugin_form;
    if (!form || (form->code == 0 && !variant.script)) continue;
    auto own = std::ranges::find_if(all, [&](const Registration& known) {
      return known.format == form->format && known.variant.kind() == primitive->kind;
    });
    if (own == all.end()) own = all.insert(own, {form->format, variant});
    own->variant.kernels.push_back({.primitive = primitive,
                                    .plan = variant.script ? form->plan_for_script : form->plan,
                                    .reads_any_operand = true});
  }
  return all;
}

}  // namespace spbench
