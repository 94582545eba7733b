#pragma once
#include <semaphore.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "data/dense/view.hpp"
#include "kernels/jit/compiler.hpp"

namespace spbench {

/// OpenBLAS and its LAPACK. It is loaded when first asked for, so no other operation needs it.
class Blas {
 public:
  /// Keeps each call on its caller's thread for as long as the object lives. It then restores the
  /// setting, since the program around the library may use the same OpenBLAS.
  class OneThreadEach {
   public:
    OneThreadEach();
    ~OneThreadEach();
    OneThreadEach(const OneThreadEach&) = delete;
    OneThreadEach& operator=(const OneThreadEach&) = delete;
  };

  /// Throws Unsupported if it is not installed.
  static const Blas& instance();

  const std::string& version() const { return version_; }
  /// The CPU for which it chose its kernels, as "Zen".
  const std::string& core() const { return core_; }
  /// Throws Unsupported for a build that gives wrong results when so many threads call it.
  void require_threads(int threads) const;

  /// c = a b, or c += a b. Sizes and strides must fit an int.
  template <class T>
  void multiply(View<T> a, View<T> b, View<T> c, bool accumulates = false) const {
    constexpr int row_major = 101;
    constexpr int plain = 111;
    const auto form = [&](View<T> view) { return plain + (view.by_columns != c.by_columns); };
    const auto count = [](Index index) { return static_cast<int>(index); };
    const Turn turn(*this);
    std::get<Gemm<T>>(gemms_)(row_major + c.by_columns, form(a), form(b), count(c.rows),
                              count(c.columns), count(a.columns), 1, a.first, count(a.stride),
                              b.first, count(b.stride), accumulates ? 1 : 0, c.first,
                              count(c.stride));
  }

  /// Adds a'a to the row-major `gram`, on and above the diagonal.
  void add_gram(View<double> a, double* gram) const;

  // For symmetric matrices of n x n. These throw Unsupported if this build has no LAPACK.
  /// Replaces it by the triangular W for which W'W is its inverse, and returns the reciprocal of
  /// its condition number. Returns 0, and spoils it, unless it is positive definite.
  double find_inverse_root(std::span<double> matrix, Index n) const;
  /// Replaces its rows by its eigenvectors, and returns their eigenvalues, which ascend.
  std::vector<double> find_eigenvectors(std::span<double> matrix, Index n) const;

  /// The same for the largest eigenvalues, which descend. Their vectors fill the rows of `vectors`,
  /// and `matrix` is spoilt.
  std::vector<double> find_leading_eigenvectors(std::span<double> matrix,
                                                View<double> vectors) const;

 private:
  /// The right to be inside OpenBLAS, which has buffers for only so many callers. Before version
  /// 0.3.25, one more corrupts its heap.
  class Turn {
   public:
    explicit Turn(const Blas& blas);
    ~Turn() { sem_post(turns_); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    sem_t* turns_;
  };

  void reserve_buffers(int threads) const;
  template <class T>
  using Gemm = void (*)(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);

  /// Calls a routine of LAPACK. Fortran takes every argument by its address, and then the length of
  /// each text.
  template <class... Arguments>
  void call_lapack(const char* name, Arguments... arguments) const;

  Blas();

  Module module_;
  std::pair<Gemm<float>, Gemm<double>> gemms_;
  std::string version_;
  std::string core_;
  bool is_thread_safe_ = false;
  bool has_thread_pool_ = false;
  int most_callers_ = 0;
  mutable sem_t turns_{};  ///< The standard semaphore can miss a wake-up in GCC 12.
};

}  // namespace spbench
