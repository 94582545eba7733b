#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/system/output_file.hpp"
#include "results/emitter.hpp"

namespace spbench {

/// The runs of one gate, in a file of JSON Lines that grows with each run.
class SavedRuns {
 public:
  /// Makes the folder. Throws InputError if it cannot be written.
  explicit SavedRuns(const std::string& folder);

  void add(std::vector<Record> records);

 private:
  std::string start_;  ///< Every record gets this time, so that a gate is one point of a history.
  OutputFile file_;
  std::unique_ptr<Emitter> emitter_;
};

}  // namespace spbench
