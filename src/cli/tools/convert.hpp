#pragma once

#include <string>

#include "base/choices.hpp"
#include "data/input/load.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Whether a .tns file gets the extended dialect's header.
enum class ShapeHeader { where_needed, always, never };

inline Choices<ShapeHeader> choices(ShapeHeader /*tag*/) {
  return {{"auto", ShapeHeader::where_needed},
          {"always", ShapeHeader::always},
          {"never", ShapeHeader::never}};
}

struct ConvertOptions {
  std::string input;
  LoadSettings load;
  std::string output;  ///< "-" is .tns on standard output.
  ShapeHeader header = ShapeHeader::where_needed;
  TableColumns table{};  ///< If it names modes, the input is a CSV table.
};

/// Writes the entries sorted and merged, with every bit of every value. They are flattened if the
/// options name column modes, or if the output is .mtx and the tensor is no matrix.
void convert(const ConvertOptions& options, Observer& observer);

}  // namespace spbench
