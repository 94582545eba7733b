#pragma once

#include <stdexcept>

namespace spbench {

/// A failure whose message is fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad option or a bad file.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The machine lacks something: memory, disk space, threads or a compiler.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// A kernel did not compile or load.
class KernelError : public Error {
 public:
  using Error::Error;
};

}  // namespace spbench
