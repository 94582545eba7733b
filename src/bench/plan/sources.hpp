// The record's field `sources`, as in "tensor=9f3a01c2 compiler=77d0be15 flags=0c41aa93". It has a
// hash of each thing that a time depends on and that the case's name leaves out. A part that cannot
// be known, such as a tensor from a pipe, is absent. The sampling options follow in plain numbers.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "bench/measure/case.hpp"
#include "kernels/jit/compiler.hpp"

namespace spbench {

/// Reads each file once, so a later change to it goes unseen.
class Sources {
 public:
  /// Both must outlive the object.
  Sources(const RunOptions& options, const Compiler& compiler)
      : options_(options), compiler_(compiler) {}

  /// Reads the input's file now, if it is there.
  void look_at(const std::string& input);

  std::string describe(const std::string& input, const Case& which);

 private:
  const std::string& stamp_of(const std::string& path);
  const std::string& stamp_of_plugin(const Variant& variant);

  const RunOptions& options_;
  const Compiler& compiler_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> plugins_;
};

/// Why the record does not serve a case whose field is `now`, in words, as "the tensor's file".
std::optional<std::string> changed_source(const Record& record, const std::string& now);

}  // namespace spbench
