// Tensor Toolbox's file for a CP model, as `export_data` writes it in MATLAB and in pyttb.
#pragma once

#include <string>
#include <vector>

#include "data/io/bytes/byte_source.hpp"
#include "data/io/loaded_tensor.hpp"
#include "data/io/write/write_tensor.hpp"

namespace spbench {

bool looks_like_ktensor(std::string_view head);

/// Throws BadInput.
Ktensor read_ktensor(PeekableSource& source);

/// Writes a model whose factors come one after the other, each in ascending rows.
class KtensorWriter {
 public:
  /// Throws ResourceError if the disk has no room for so many rows.
  KtensorWriter(ByteSink& sink, std::vector<Index> sizes, const std::vector<double>& weights);

  void start_factor();
  /// An entry for each element, with its row and its column. The rows that never come are 0.
  void add_rows(const EntryView& elements);
  void finish_factor();

 private:
  void write_row(const std::vector<double>& row);
  void write_zeros_up_to(Index row);

  ByteSink& sink_;
  std::vector<Index> sizes_;
  std::vector<double> row_;
  std::size_t mode_ = 0;
  Index next_row_ = 0;
  std::string text_;
};

}  // namespace spbench
