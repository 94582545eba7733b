#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/system/processes.hpp"
#include "data/tensor/raw_tensor.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// The columns of a CSV table that make a tensor, by their names.
struct TableColumns {
  std::vector<std::string> modes;  ///< Each may end in a colon and the name of its bins.
  std::string value;               ///< If it is empty, each row has the value 1.
  std::vector<std::string> date_formats{};
};

struct ReadSettings : ReadOptions {
  /// Of the file, or of an archive's member. The reader sets it, since some dialects go by it.
  std::string path{};
  bool is_pipe = false;
  /// If set, the file is a table and not a tensor.
  std::optional<TableColumns> table{};
  /// Also takes a bare column of numbers, as a vector, a .npy array and a ktensor.
  bool is_operand = false;
  /// If not, a text of any length is read in little memory, and gives only its shape and count.
  bool keeps_entries = true;
  /// If several, all read the same bytes at once, and each keeps a share of the entries.
  const Processes* processes = &Processes::alone();
  /// Called before the entries are read.
  std::function<void(std::size_t order)> on_order{};
  /// Large enough to make turns at a stream rare, small enough to stay in cache.
  std::size_t chunk_bytes = std::size_t{1} << 19;
};

/// Something that the user should know about a file that was read all the same.
struct Remark {
  enum class Kind { note, warning };

  Kind kind = Kind::note;
  std::string text;
  Index line = 0;  ///< From 1, or 0 for the whole file.
};

inline Remark not_finite_note(Index line) {
  return {Remark::Kind::note, "a value is nan or inf; such values are kept as they are", line};
}

/// A CP model.
struct Ktensor {
  std::vector<Index> sizes;
  std::vector<double> weights;
  std::vector<Buffer<double>> factors;  ///< Row-major, with a column for each weight.
};

struct LoadedTensor {
  RawTensor tensor;
  Dialect dialect = Dialect::frostt;
  bool shape_is_declared = false;
  std::vector<Remark> remarks;
  Index listed_entries = 0;  ///< Of a text, before symmetry and duplicates.
  /// For each block, a number that ascends through the file, whichever process has the block.
  std::vector<Index> block_numbers{};
  std::optional<Ktensor> ktensor{};              ///< An operand may be this, in place of `tensor`.
  std::vector<std::vector<std::string>> keys{};  ///< Of a table: for each mode, one an index.
};

/// For a tensor that every process has read whole.
void keep_own_blocks(LoadedTensor& loaded, const Processes& processes);

}  // namespace spbench
