// From a file's name to matrices, for every command that takes `run`'s input options.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>

#include "io/file_names.hpp"
#include "io/loaded_tensor.hpp"
#include "spbench/observer.hpp"
#include "spbench/options.hpp"
#include "tensor/matrix.hpp"

namespace spbench {

/// Calls `body`, and puts the file's name on any error.
template <class Body>
auto blaming(const std::string& path, Body body) {
  try {
    return body();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", display_name(path), error.what()));
  } catch (const ResourceError& error) {
    throw ResourceError(fmt::format("{}: {}", display_name(path), error.what()));
  }
}

/// Reads a file, and passes its progress and its remarks on to the observer.
LoadedTensor load_tensor(const std::string& path, const ReadSettings& settings, Observer& observer);

/// Flattens, notes the duplicates, and puts the file's name on any error.
Matrix flatten_input(const std::string& path, Tensor tensor, const FlattenOptions& options,
                     Observer& observer);

struct LoadedMatrix {
  Matrix matrix;
  FlattenOptions flattening;  ///< With `--col-modes each` resolved.
  Dialect dialect;
  double load_ms;
  double flatten_ms;
};

/// Loads the file once, and visits each flattening that the options ask for.
void for_each_flattening(const std::string& path, const RunOptions& options, Observer& observer,
                         const std::function<void(const LoadedMatrix&)>& visit);

}  // namespace spbench
