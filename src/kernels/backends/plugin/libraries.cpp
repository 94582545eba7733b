#include "kernels/backends/plugin/libraries.hpp"

#include <fmt/format.h>

#include <system_error>

#include "base/build_facts.hpp"
#include "base/embedded.hpp"
#include "base/system/modules.hpp"
#include "base/unsupported.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "spbench/run.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

std::string how_to_install(std::string_view debian, std::string_view conda) {
  return fmt::format("install {} (Debian) or {} (conda-forge), and build spbench again", debian,
                     conda);
}

class ModuleLibrary : public Plugin {
 public:
  ModuleLibrary(std::string name, std::string advice)
      : name_(std::move(name)), advice_(std::move(advice)) {}

  bool is_library() const override { return true; }

  std::optional<std::string> absence() override {
    if (loaded_.functions != nullptr) return std::nullopt;
    const auto module = find_module(name_);
    if (!module) return "not installed: " + advice_;
    try {
      loaded_ = open_plugin(Module(*module, false));
    } catch (const KernelError& error) {
      return fmt::format("{}; {}", error.what(), advice_);
    }
    return std::nullopt;
  }

  std::string version() override { return absence() ? "" : loaded_.functions->about; }

  LoadedPlugin load(const std::vector<std::string>& /*constants*/,
                    const Compiler& /*compiler*/) override {
    if (const auto reason = absence()) throw Unsupported(*reason);
    return loaded_;
  }

 private:
  std::string name_;
  std::string advice_;
  LoadedPlugin loaded_;
};

class EigenLibrary : public Plugin {
 public:
  bool is_library() const override { return true; }

  std::optional<std::string> absence() override {
    std::error_code ignored;
    if (main_header().is_absolute() && fs::exists(main_header(), ignored)) return std::nullopt;
    return "not installed: " + how_to_install("libeigen3-dev", "eigen");
  }

  std::string version() override { return std::string(build_facts.eigen_version); }

  LoadedPlugin load(const std::vector<std::string>& constants, const Compiler& compiler) override {
    std::vector<std::string> flags = constants;
    flags.insert(flags.end(),
                 {"-DNDEBUG", "-w", "-isystem", std::string(build_facts.eigen_folder)});
    // The date makes an upgrade of the headers miss the cache.
    const std::string source =
        fmt::format("{}// {}\n", embedded_file("src/kernels/plugins/eigen.cpp"),
                    fs::last_write_time(main_header()).time_since_epoch().count());
    const Module module = compiler.compile_plugin(source, flags);
    LoadedPlugin loaded = open_plugin(module);
    loaded.compile_cached = module.cached();
    return loaded;
  }

 private:
  static fs::path main_header() { return fs::path(build_facts.eigen_folder) / "Eigen/Core"; }
};

Variant module_variant(const char* name, const char* summary, const std::string& advice) {
  return {.name = name,
          .summary = summary,
          .is_prebuilt = true,
          .plugin = std::make_shared<ModuleLibrary>(name, advice)};
}

}  // namespace

std::vector<Registration> library_variants() {
  const std::vector<Variant> libraries{
      {.name = "eigen",
       .summary = "Eigen, row-major with OpenMP",
       .plugin = std::make_shared<EigenLibrary>()},
      module_variant("mkl", "Intel oneMKL, after its inspector has optimized the matrix",
                     "run scripts/add_mkl.sh, or set MKLROOT and build spbench again"),
      module_variant("graphblas", "SuiteSparse:GraphBLAS, accumulating in place",
                     how_to_install("libgraphblas-dev", "graphblas")),
      module_variant("librsb", "librsb, in recursive sparse blocks",
                     "install librsb-dev (Debian), and build spbench again")};
  std::vector<Registration> all;
  for (const Variant& library : libraries) {
    std::vector served{&spmv_primitive(), &spmm_primitive()};
    if (library.name != "librsb") served.push_back(&spgemm_primitive());
    std::ranges::move(attach_plugin(library, served), std::back_inserter(all));
  }
  return all;
}

}  // namespace spbench
