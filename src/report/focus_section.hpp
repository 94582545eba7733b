#pragma once

#include "report/focus.hpp"

namespace spbench::report {

/// What a paper says of one kernel on one comparison. The kernel must have been timed.
class FocusSection {
 public:
  /// The arguments must outlive it.
  FocusSection(const Comparison& comparison, const Focus& focus, const std::string& name)
      : comparison_(comparison), focus_(focus), name_(name), baseline_(comparison.baseline) {}

  Answer answer() const;
  Section section() const;

 private:
  std::vector<std::string> findings() const;
  std::optional<std::string> describe_paybacks() const;
  std::vector<std::string> caveats() const;
  std::vector<Cell> row_for(std::size_t index, Table& table) const;
  Table table() const;
  /// A short sentence to end a caption with, if there is a rival.
  std::string verdict() const;
  Chart chart(std::size_t first, std::size_t end) const;

  const Comparison& comparison_;
  const Focus& focus_;
  const std::string& name_;
  const std::string& baseline_;
};

}  // namespace spbench::report
