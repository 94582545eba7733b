#include "algorithms/blas.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <sstream>
#include <string_view>

#include "base/system/memory.hpp"
#include "base/system/modules.hpp"
#include "base/text.hpp"
#include "base/unsupported.hpp"

namespace spbench {
namespace {

std::mutex blas_mutex;
int one_thread_holders = 0;
int earlier_threads = 1;

constexpr std::size_t buffer_bytes = std::size_t{129} << 20;

/// OpenBLAS maps a large buffer for each thread that calls it, and if `ulimit -v` forbids that, it
/// tries again for ever.
void require_address_space(std::size_t bytes) {
  void* trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) {
    throw ResourceError(
        fmt::format("OpenBLAS needs {} of address space, which is more than `ulimit -v` leaves",
                    human_bytes(static_cast<double>(bytes))));
  }
  munmap(trial, bytes);
}

Module load_openblas() {
  // Newer versions, such as 0.3.29, map a buffer while they load.
  constexpr std::size_t library_bytes = std::size_t{64} << 20;
  require_address_space(library_bytes + buffer_bytes);
  try {
    // The Python package has a module that brings its own copy.
    return {find_module("openblas").value_or("libopenblas.so.0"), false};
  } catch (const KernelError&) {
    throw Unsupported(
        "it needs OpenBLAS, and libopenblas.so.0 did not load; install libopenblas0-pthread "
        "(Debian) or libopenblas (conda-forge)");
  }
}

template <class Function>
Function function_in(const Module& module, const char* name) {
  return reinterpret_cast<Function>(module.symbol(name));
}

}  // namespace

Blas::Blas() : module_(load_openblas()) {
  const Module& module = module_;
  module.keep_loaded();
  gemms_ = {function_in<Gemm<float>>(module, "cblas_sgemm"),
            function_in<Gemm<double>>(module, "cblas_dgemm")};
  core_ = function_in<char* (*)()>(module, "openblas_get_corename")();
  const std::string settings = function_in<char* (*)()>(module, "openblas_get_config")();
  std::istringstream(settings) >> version_ >> version_;
  const auto has = [&](const char* word) { return settings.find(word) != std::string::npos; };
  if (has("USE64BITINT")) throw Unsupported("it needs an OpenBLAS with 32-bit integers");

  enum Threading { serial, pthreads, openmp };
  const int threading = function_in<int (*)()>(module, "openblas_get_parallel")();
  is_thread_safe_ = threading != serial || has("USE_LOCKING");
  // The OpenMP build stays on one thread inside a parallel region, and setting its thread count
  // would set ours.
  has_thread_pool_ = threading == pthreads;

  // It has two buffers for each thread that it was built for, and its own threads keep one each.
  constexpr std::string_view limit = "MAX_THREADS=";
  int built_for = 1;
  if (const std::size_t at = settings.find(limit); at != std::string::npos)
    std::istringstream(settings.substr(at + limit.size())) >> built_for;
  const int own = std::min(function_in<int (*)()>(module, "openblas_get_num_threads")(), built_for);
  most_callers_ = std::max(2 * built_for, 50) - (threading == serial ? 0 : own);
  sem_init(&turns_, 0, static_cast<unsigned>(most_callers_));
}

Blas::Turn::Turn(const Blas& blas) : turns_(&blas.turns_) {
  while (sem_wait(turns_) != 0) continue;  // A signal has come.
}

Blas::OneThreadEach::OneThreadEach() {
  const Blas& blas = instance();
  const std::scoped_lock lock(blas_mutex);
  if (!blas.has_thread_pool_ || one_thread_holders++ > 0) return;
  earlier_threads = function_in<int (*)()>(blas.module_, "openblas_get_num_threads")();
  function_in<void (*)(int)>(blas.module_, "openblas_set_num_threads")(1);
}

Blas::OneThreadEach::~OneThreadEach() {
  const Blas& blas = instance();
  const std::scoped_lock lock(blas_mutex);
  if (blas.has_thread_pool_ && --one_thread_holders == 0)
    function_in<void (*)(int)>(blas.module_, "openblas_set_num_threads")(earlier_threads);
}

const Blas& Blas::instance() {
  static const Blas blas;
  return blas;
}

void Blas::require_threads(int threads) const {
  if (!is_thread_safe_ && threads > 1) {
    throw Unsupported(
        "this OpenBLAS is built without locks, so only one thread may call it; install "
        "libopenblas0-pthread (Debian)");
  }
  reserve_buffers(std::min(threads, most_callers_));
}

// OpenBLAS keeps its buffers, so they are taken here, where a failure can be seen.
void Blas::reserve_buffers(int threads) const {
  const std::scoped_lock lock(blas_mutex);
  static int reserved = 0;
  if (threads <= reserved) return;
  require_address_space(static_cast<std::size_t>(threads - reserved) * buffer_bytes);
  reserved = threads;
  if (!module_.brings_its_own("blas_memory_alloc")) return;
  std::vector<void*> buffers(static_cast<std::size_t>(threads));
  for (void*& buffer : buffers)
    buffer = function_in<void* (*)(int)>(module_, "blas_memory_alloc")(0);
  for (void* buffer : buffers) function_in<void (*)(void*)>(module_, "blas_memory_free")(buffer);
}

void Blas::add_gram(View<double> a, double* gram) const {
  constexpr int row_major = 101;
  constexpr int upper = 121;
  constexpr int plain = 111;
  using Syrk = void (*)(int, int, int, int, int, double, const double*, int, double, double*, int);
  static const auto syrk = function_in<Syrk>(module_, "cblas_dsyrk");
  const auto size = static_cast<int>(a.columns);
  const Turn turn(*this);
  syrk(row_major, upper, plain + (a.by_columns ? 0 : 1), size, static_cast<int>(a.rows), 1, a.first,
       static_cast<int>(a.stride), 1, gram, size);
}

template <class... Arguments>
void Blas::call_lapack(const char* name, Arguments... arguments) const {
  const Turn turn(*this);
  try {
    function_in<void (*)(Arguments...)>(module_, name)(arguments...);
  } catch (const KernelError&) {
    throw Unsupported("this OpenBLAS is built without LAPACK");
  }
}

double Blas::find_inverse_root(std::span<double> matrix, Index n) const {
  double norm = 0;
  for (Index i = 0; i < n; ++i) {
    double sum = 0;
    for (const double element : matrix.subspan(i * n, n)) sum += std::abs(element);
    norm = std::max(norm, sum);
  }
  const auto size = static_cast<int>(n);
  constexpr std::size_t one_letter = 1;
  int failure = 0;
  call_lapack("dpotrf_", "U", &size, matrix.data(), &size, &failure, one_letter);
  if (failure != 0) return 0;
  double reciprocal_condition = 0;
  std::vector<double> work(3 * n);
  std::vector<int> integer_work(n);
  call_lapack("dpocon_", "U", &size, matrix.data(), &size, &norm, &reciprocal_condition,
              work.data(), integer_work.data(), &failure, one_letter);
  if (failure != 0) return 0;
  call_lapack("dtrtri_", "U", "N", &size, matrix.data(), &size, &failure, one_letter, one_letter);
  // Fortran's upper triangle is the lower one of a row-major matrix.
  for (Index i = 0; i < n; ++i) std::ranges::fill(matrix.subspan(i * n + i + 1, n - i - 1), 0);
  return failure == 0 ? reciprocal_condition : 0;
}

std::vector<double> Blas::find_eigenvectors(std::span<double> matrix, Index n) const {
  const auto size = static_cast<int>(n);
  constexpr std::size_t one_letter = 1;
  // LAPACK asks for 3n at least, and works in blocks if it gets more.
  std::vector<double> work(66 * n);
  const auto work_size = static_cast<int>(work.size());
  std::vector<double> eigenvalues(n);
  int failure = 0;
  call_lapack("dsyev_", "V", "U", &size, matrix.data(), &size, eigenvalues.data(), work.data(),
              &work_size, &failure, one_letter, one_letter);
  if (failure != 0) throw KernelError("LAPACK found no eigenvalues for a Gram matrix");
  return eigenvalues;
}

std::vector<double> Blas::find_leading_eigenvectors(std::span<double> matrix,
                                                    View<double> vectors) const {
  const Index n = vectors.columns;
  const auto size = static_cast<int>(n);
  const auto stride = static_cast<int>(vectors.stride);
  const int first = size - static_cast<int>(vectors.rows) + 1;
  constexpr std::size_t one_letter = 1;
  const double unused = 0;  // As a tolerance, it asks for the usual accuracy.
  Buffer<double> work(66 * n);
  Buffer<int> integer_work(10 * n);
  Buffer<int> supports(2 * n);
  const auto work_size = static_cast<int>(work.size());
  const auto integer_work_size = static_cast<int>(integer_work.size());
  std::vector<double> eigenvalues(n);
  int found = 0;
  int failure = 0;
  call_lapack("dsyevr_", "V", "I", "L", &size, matrix.data(), &size, &unused, &unused, &first,
              &size, &unused, &found, eigenvalues.data(), vectors.first, &stride, supports.data(),
              work.data(), &work_size, integer_work.data(), &integer_work_size, &failure,
              one_letter, one_letter, one_letter);
  if (failure != 0 || static_cast<Index>(found) != vectors.rows)
    throw KernelError("LAPACK found no eigenvalues for a Gram matrix");
  eigenvalues.resize(vectors.rows);
  std::ranges::reverse(eigenvalues);
  for (Index i = 0; i < vectors.rows / 2; ++i)
    std::swap_ranges(&vectors.at(i, 0), &vectors.at(i, 0) + n,
                     &vectors.at(vectors.rows - 1 - i, 0));
  return eigenvalues;
}

}  // namespace spbench
