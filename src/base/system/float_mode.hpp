#pragma once

#include <cfenv>

namespace spbench {

/// A thread's floating-point mode: how it rounds, what traps, and whether tiny numbers flush to 0.
/// Code from outside may change it. A library built with -ffast-math does so just by being loaded.
class FloatMode {
 public:
  /// Takes the calling thread's.
  FloatMode() { std::fegetenv(&mode_); }

  /// Gives it to the calling thread.
  void apply() const { std::fesetenv(&mode_); }

 private:
  std::fenv_t mode_{};
};

/// Puts the calling thread's mode back when the object goes.
class FloatModeGuard {
 public:
  FloatModeGuard() = default;
  ~FloatModeGuard() { original_.apply(); }
  FloatModeGuard(const FloatModeGuard&) = delete;
  FloatModeGuard& operator=(const FloatModeGuard&) = delete;

 private:
  FloatMode original_;
};

}  // namespace spbench
