#include "backends/plugin/plugin.hpp"

#include <fmt/format.h>

#include "formats/tensor_coo/coo.hpp"
#include "formats/triplet.hpp"
#include "system/float_mode.hpp"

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

Variant plugin_variant(std::string_view name, std::string_view summary,
                       std::shared_ptr<Plugin> plugin, bool is_prebuilt) {
  return {.name = name,
          .summary = summary,
          .plan = triplet_planner(RowStorage::offset_a_row, cut_between_rows, {}),
          .is_prebuilt = is_prebuilt,
          .reads_any_operand = true,
          .plugin = std::move(plugin)};
}

Variant for_mttkrp(Variant plugin) {
  plugin.plan = plain_coo_planner();
  plugin.keeps_modes = true;
  return plugin;
}

}  // namespace spbench
