// From a file's name to matrices, for every command that reads a tensor.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>

#include "data/io/bytes/file_names.hpp"
#include "data/io/loaded_tensor.hpp"
#include "data/mpi/partition.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/observer.hpp"
#include "spbench/options.hpp"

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

/// Reads a file, or a tensor of the collection, and passes its progress and its remarks on to the
/// observer.
LoadedTensor load_tensor(const std::string& path, const ReadSettings& settings, Observer& observer);

/// Flattens, notes the duplicates, and puts the file's name on any error.
Matrix flatten_input(const std::string& path, RawTensor tensor, const FlattenOptions& options,
                     Observer& observer);

/// How a file becomes one matrix, or several.
struct LoadSettings {
  ReadOptions read;
  FlattenOptions flatten;
  bool each_column_mode = false;
  Index seed = default_seed;  ///< Of the values, if they are replaced by random ones.
  bool mpi = false;           ///< Each process keeps only its own rows.
};

struct LoadedMatrix {
  Matrix matrix;
  FlattenOptions flattening;  ///< With `--col-modes each` resolved.
  Dialect dialect;
  double load_ms;
  double flatten_ms;
  std::optional<mpi::Partition>
      partition{};            ///< With --mpi, where the matrix is this process's rows.
  bool is_synthetic = false;  ///< A stand-in for one of FROSTT's tensors.
};

/// Those that the options ask for of a file of this order. Throws InputError.
std::vector<FlattenOptions> list_flattenings(const LoadSettings& options, std::size_t order);

using WantsFlattening = std::function<bool(const FlattenOptions&, std::size_t order)>;

/// Loads the file once, and visits each flattening that the options ask for, if it is wanted.
void for_each_flattening(const std::string& path, const LoadSettings& options, Observer& observer,
                         const std::function<void(LoadedMatrix&)>& visit,
                         const WantsFlattening& wants = {});

}  // namespace spbench
