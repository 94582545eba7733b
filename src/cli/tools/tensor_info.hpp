#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/tools/mode_info.hpp"
#include "data/input/load.hpp"
#include "data/tensor/statistics.hpp"
#include "kernels/formats/format.hpp"

namespace spbench {

/// What `spbench info` reports of one flattening of one tensor.
struct TensorInfo {
  struct Side {
    std::vector<int> modes;  ///< From 1, as numbered in the file.
    Index count = 0;
    bool compacted = false;
  };

  std::string tensor;
  Dialect dialect = Dialect::frostt;
  std::string fingerprint;
  std::vector<Index> sizes;
  Index nnz = 0;
  double density = 0;
  Index duplicates = 0;
  std::vector<Index> empty_slices;
  Index distinct_values = 0;
  Side rows;
  Side columns;
  RowLengths row_lengths;
  /// Of the matrix times its transpose.
  double self_products = 0;
  double self_product_entries = 0;
  Dtype dtype = Dtype::f64;
  std::vector<StoredSize> format_sizes;
  std::vector<std::vector<Index>> spy;
  std::optional<ModeInfo> mode_info{};
};

TensorInfo gather_info(const std::string& label, const LoadedMatrix& loaded,
                       std::optional<Dtype> asked);

}  // namespace spbench
