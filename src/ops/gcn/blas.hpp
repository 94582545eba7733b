#pragma once

#include <optional>
#include <string>

#include "ops/gcn/dense.hpp"

namespace spbench::gcn {

/// OpenBLAS, with each call on its caller's thread. It is loaded when first asked for, so no other
/// operation needs it or shares the cores with its thread pool.
class Blas {
 public:
  /// Throws Unsupported if it is not installed.
  static const Blas& instance();

  /// Why `instance` would throw, if so.
  static std::optional<std::string> absence();

  /// As "0.3.21".
  const std::string& version() const { return version_; }
  /// The CPU for which it chose its kernels, as "Zen".
  const std::string& core() const { return core_; }
  /// False for a build that gives wrong results when several threads call it.
  bool is_thread_safe() const { return is_thread_safe_; }

  /// c = a b, or c += a b. Sizes and strides must fit an int.
  template <class T>
  void multiply(View<T> a, View<T> b, View<T> c, bool accumulates = false) const {
    constexpr int row_major = 101;
    constexpr int plain = 111;
    const auto form = [&](View<T> view) { return plain + (view.by_columns != c.by_columns); };
    const auto count = [](Index index) { return static_cast<int>(index); };
    std::get<Gemm<T>>(gemms_)(row_major + c.by_columns, form(a), form(b), count(c.rows),
                              count(c.columns), count(a.columns), 1, a.first, count(a.stride),
                              b.first, count(b.stride), accumulates ? 1 : 0, c.first,
                              count(c.stride));
  }

 private:
  template <class T>
  using Gemm = void (*)(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);

  Blas();

  std::pair<Gemm<float>, Gemm<double>> gemms_;
  std::string version_;
  std::string core_;
  bool is_thread_safe_ = false;
};

}  // namespace spbench::gcn
