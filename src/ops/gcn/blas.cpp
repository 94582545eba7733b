#include "ops/gcn/blas.hpp"

#include <cstdlib>
#include <sstream>

#include "formats/problem.hpp"
#include "jit/compiler.hpp"

namespace spbench::gcn {
namespace {

Module load_openblas() {
  // It reads this as it loads, and then starts no thread.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  try {
    return {"libopenblas.so.0", false};
  } catch (const KernelError&) {
    throw Unsupported(
        "gcn needs OpenBLAS, and libopenblas.so.0 did not load; install libopenblas0-pthread "
        "(Debian) or libopenblas (conda-forge)");
  }
}

template <class Function>
Function function_in(const Module& module, const char* name) {
  return reinterpret_cast<Function>(module.symbol(name));
}

}  // namespace

Blas::Blas() {
  const Module module = load_openblas();
  module.keep_loaded();
  gemms_ = {function_in<Gemm<float>>(module, "cblas_sgemm"),
            function_in<Gemm<double>>(module, "cblas_dgemm")};
  core_ = function_in<char* (*)()>(module, "openblas_get_corename")();
  const std::string settings = function_in<char* (*)()>(module, "openblas_get_config")();
  std::istringstream(settings) >> version_ >> version_;
  const auto has = [&](const char* word) { return settings.find(word) != std::string::npos; };
  if (has("USE64BITINT")) throw Unsupported("gcn needs an OpenBLAS with 32-bit integers");

  enum Threading { serial, pthreads, openmp };
  const int threading = function_in<int (*)()>(module, "openblas_get_parallel")();
  is_thread_safe_ = threading != serial || has("USE_LOCKING");
  // A plugin may have loaded it earlier. The OpenMP build would set our own thread count here, and
  // stays on one thread inside a parallel region anyway.
  if (threading == pthreads) function_in<void (*)(int)>(module, "openblas_set_num_threads")(1);
}

const Blas& Blas::instance() {
  static const Blas blas;
  return blas;
}

std::optional<std::string> Blas::absence() {
  try {
    instance();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace spbench::gcn
