#include "system/modules.hpp"

namespace spbench {

namespace fs = std::filesystem;

std::optional<fs::path> find_module(const std::string& name) {
  std::error_code ignored;
  const fs::path program_folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const fs::path& prefix :
       {program_folder, program_folder.parent_path(), fs::path(SPBENCH_INSTALL_PREFIX)}) {
    const fs::path module = prefix / SPBENCH_MODULE_FOLDER / (name + ".so");
    if (module.is_absolute() && fs::exists(module, ignored)) return module;
  }
  return std::nullopt;
}

}  // namespace spbench
