#include "base/system/modules.hpp"

#include <dlfcn.h>

#include "base/build_facts.hpp"

namespace spbench {

namespace fs = std::filesystem;

std::optional<fs::path> find_module(const std::string& name) {
  std::error_code ignored;
  const fs::path program_folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  // In Python, this code is in a shared library inside the package.
  Dl_info own_file{};
  const fs::path library_folder =
      dladdr(&build_facts, &own_file) != 0 ? fs::path(own_file.dli_fname).parent_path() : "";
  for (const fs::path& prefix : {program_folder, program_folder.parent_path(), library_folder,
                                 fs::path(build_facts.install_prefix)}) {
    const fs::path module = prefix / build_facts.module_folder / (name + ".so");
    if (module.is_absolute() && fs::exists(module, ignored)) return module;
  }
  return std::nullopt;
}

}  // namespace spbench
