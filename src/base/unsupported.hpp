#pragma once

#include "spbench/error.hpp"

namespace spbench {

/// A case that cannot run. Its message becomes the record's reason.
class Unsupported : public Error {
 public:
  using Error::Error;
};

}  // namespace spbench
