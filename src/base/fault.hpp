#pragma once

#include <exception>
#include <string>

namespace spbench {

/// An exception as plain data, which can cross to another process.
struct Fault {
  enum class Kind : char { unsupported, input, kernel, resource };

  Kind kind = Kind::resource;
  std::string message{};

  /// Any exception that is none of spbench's own counts as a lack of resources.
  static Fault of(const std::exception& error);
  /// Throws the Error of its kind.
  [[noreturn]] void raise() const;
};

}  // namespace spbench
