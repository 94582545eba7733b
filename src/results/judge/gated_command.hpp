#pragma once

#include <string>
#include <vector>

#include "spbench/observer.hpp"

namespace spbench {

/// A command that prints `run`'s records, and is run without a shell.
class GatedCommand {
 public:
  /// `option` is what messages call it. Throws InputError.
  GatedCommand(const std::string& command, std::string option);

  /// The files that its words name, also as in `--tns=FILE` and `NAME=FILE`.
  std::vector<std::string> files() const;

  /// If it fails in a way that its records do not explain, throws the Error that suits its exit
  /// code, with the end of what it said. The first failure that they do explain gets a warning.
  std::vector<Record> run(Observer& observer);

 private:
  std::string option_;
  std::vector<std::string> words_;
  bool has_warned_ = false;
};

}  // namespace spbench
