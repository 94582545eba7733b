#include "kernels/backends/cuda/toolkit/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <utility>

#include "base/build_facts.hpp"
#include "base/unsupported.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::cuda {

Library::Library(std::string soname, const char* advice)
    : soname_(std::move(soname)), handle_(dlopen(soname_.c_str(), RTLD_NOW)) {
  if (handle_ != nullptr) return;
  const std::string cause = dlerror();
  handle_ = dlopen(fmt::format("{}/{}", build_facts.cuda_folder, soname_).c_str(), RTLD_NOW);
  if (handle_ == nullptr) throw Unsupported(fmt::format("{} ({})", advice, cause));
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr)
    throw Unsupported(fmt::format("{} is too old for this build: it lacks {}", soname_, name));
  return address;
}

}  // namespace spbench::cuda
