#pragma once

#include <string>

#include "base/index.hpp"
#include "spbench/error.hpp"

namespace spbench {

/// A fault in a file's content. `read_tensor` puts the file's name and the line in front.
class BadInput : public InputError {
 public:
  explicit BadInput(const std::string& cause, Index line = 0) : InputError(cause), line_(line) {}

  /// From 1, or 0 if the fault has no line.
  Index line() const { return line_; }

 private:
  Index line_;
};

/// Prose or binary data, as against a tensor with a fault.
class NotATensor : public BadInput {
 public:
  using BadInput::BadInput;
};

/// Runs `body`, and blames `line` for a BadInput that it throws.
template <class Body>
auto at_line(Index line, Body body) {
  try {
    return body();
  } catch (const BadInput& fault) {
    throw BadInput(fault.what(), line);
  }
}

}  // namespace spbench
