#pragma once

#include <string>

#include "base/system/cache.hpp"

namespace spbench::test {

struct Outcome {
  int code;
  std::string out;
  std::string err;
};

/// A fresh folder, holding t.tns, in which shell lines can call `spbench`.
class Sandbox {
 public:
  Sandbox();

  Outcome shell(const std::string& line) const;
  /// `spbench run` with this build's compiler and a single sample.
  static std::string run_command(const std::string& arguments);
  Outcome run(const std::string& arguments) const { return shell(run_command(arguments)); }

  std::string path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

 private:
  ScratchFolder folder_;
};

}  // namespace spbench::test
