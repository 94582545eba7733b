// Chooses a kernel for the library's caller. It takes each candidate through the same steps as
// `spbench run` does, so a caller gets the code that a benchmark has timed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/protocol.hpp"

namespace spbench::api {

/// What the sweep of a contest is made from.
struct Request {
  Op op;
  Index k;
  std::string format;
  int threads;
  std::optional<Dtype> dtype;
  Dtype tensor_dtype;
  Wanted wanted = Wanted::kernel;
};

class Contest {
 public:
  struct Entrant {
    Case which;
    Record record{};
    std::unique_ptr<Protocol> protocol{};
    double call_ms = 0;
  };

  /// `options` has whatever else the cases depend on, such as the compiler. The matrix and the
  /// operands must outlive the object.
  Contest(const Matrix& matrix, const Request& request, RunOptions options,
          const OperandSource& operands);

  /// It has been checked, and holds the result for the operands.
  Entrant& winner() const { return *winner_; }

 private:
  std::vector<Case> list_candidates(const Request& request);
  void race(const std::vector<Case>& candidates);

  RunOptions options_;
  Compiler compiler_;
  Observer silent_;
  Bench bench_;
  std::unique_ptr<Entrant> winner_;
};

}  // namespace spbench::api
