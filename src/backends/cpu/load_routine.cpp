#include "backends/cpu/load_routine.hpp"

#include "backends/cpu/phased_routine.hpp"
#include "backends/plugin/plugin_routine.hpp"
#include "formats/kernel_source.hpp"

namespace spbench {

std::optional<std::string> obstacle_to(const Variant& variant, const Compiler& compiler) {
  if (variant.plugin) {
    if (auto absence = variant.plugin->absence()) return absence;
  }
  if (variant.is_prebuilt || !compiler.fault()) return std::nullopt;
  return "no compiler: " + *compiler.fault();
}

std::unique_ptr<Routine> load_routine(const Variant& variant, const PackedMatrix& packed,
                                      const Compiler& compiler) {
  if (variant.plugin) return plugin_routine(*variant.plugin, packed, compiler);
  const KernelCode code = packed.code();
  const int threads = packed.problem().threads;
  if (code.linked_phases != nullptr) return phased_routine(*code.linked_phases, threads);
  Module module = compiler.compile(kernel_source(code, variant, packed.problem()));
  const auto* phases = static_cast<const kernel::Phases*>(module.symbol(phases_symbol));
  return phased_routine(*phases, threads, std::move(module));
}

}  // namespace spbench
