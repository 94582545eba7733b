// Prepare an operation once, and apply it many times to your own arrays:
//
//     const spbench::PreparedMatrix a = spbench::prepare(spbench::load("matrix.mtx"));
//     std::vector<double> x(a.cols(), 1.0), y(a.rows());
//     a.apply(x, y);
//
// docs/api.md explains more. Every function throws spbench::Error if it fails.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spbench/tensor.hpp"

namespace spbench {

/// Releases add members anywhere in this struct, so set them by name.
struct PrepareOptions {
  std::uint64_t k = 1;  ///< The columns of the dense operand, or of each factor.
  /// For TTMc and Tucker: the columns of each factor. Empty takes `k`, or a mode's size if that is
  /// less.
  std::vector<std::uint64_t> core{};
  /// A format such as "slim", or a variant such as "merge". "auto" times the formats of the default
  /// sweep briefly, and takes the fastest.
  std::string format = "auto";
  int threads = 0;  ///< 0 takes one for each physical core, up to OpenMP's own default.
  /// Empty takes the tensor's, or f64 if that is an integer type.
  std::optional<Dtype> dtype{};
  /// The format's own options, as in {{"bsr-block", "4x4"}}.
  std::map<std::string, std::string> format_parameters{};

  // These four are for `prepare` alone.
  std::vector<int> col_modes{};  ///< The modes that form the column. Empty takes the last.
  bool transpose = false;        ///< Multiply by the conjugate transpose.
  /// By default, a tensor of order 2 keeps its shape. In any other, a side that is longer than the
  /// number of entries drops its empty indices.
  Compaction compaction = Compaction::automatic;
  Layout layout = Layout::row;  ///< Of the operand and the result, if k is above 1.

  CompilerOptions compiler{};
  Poll poll{};
};

/// A packed tensor with its compiled and checked kernel. Copies of the object share both. Different
/// ones can be applied at the same time from different threads, and calls on the same one queue.
class Prepared {
 public:
  const std::string& format() const;
  const std::string& variant() const;
  /// What the kernel chose, such as "values=u8 columns=u16".
  const std::string& detail() const;
  int threads() const;
  std::uint64_t k() const;
  Dtype dtype() const;

  // For the library's own use.
  struct State;
  explicit Prepared(std::shared_ptr<State> state);
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

class PreparedMatrix : public Prepared {
 public:
  using Prepared::Prepared;

  /// As stored, so without the empty rows and columns that compaction has dropped.
  std::uint64_t rows() const;
  std::uint64_t cols() const;
  /// The tensor's modes that form the row and the column.
  const std::vector<std::size_t>& row_modes() const;
  const std::vector<std::size_t>& col_modes() const;
  /// The coordinates in those modes of the first stored row or column, then the second's, and so
  /// on.
  std::vector<std::int64_t> row_coords() const;
  std::vector<std::int64_t> col_coords() const;

  /// y = A x. `x` has `cols() * k()` elements and `y` has `rows() * k()`, and they must not
  /// overlap.
  void apply(ConstArray x, Array y) const;

  /// The same operation for a tensor that has the same entries with other values. It only packs, so
  /// it is much faster than `prepare`. Throws InputError if the entries' coordinates differ.
  PreparedMatrix with_values(const Tensor& tensor, const Poll& poll = {}) const;
};

/// One that keeps the tensor's modes.
class PreparedTensor : public Prepared {
 public:
  using Prepared::Prepared;

  const std::vector<std::uint64_t>& shape() const;
  /// The columns of each mode's factor.
  std::vector<std::uint64_t> ranks() const;
};

class PreparedMttkrp : public PreparedTensor {
 public:
  using PreparedTensor::PreparedTensor;

  /// Factor m is row-major, with `shape()[m]` rows and `k()` columns. The factor of `mode` itself
  /// is not read, and may be empty. `out` has that factor's size, and may be that factor.
  void apply(const std::vector<ConstArray>& factors, std::size_t mode, Array out) const;
};

class PreparedTtmc : public PreparedTensor {
 public:
  using PreparedTensor::PreparedTensor;

  /// Factor m is row-major, with `shape()[m]` rows and `ranks()[m]` columns. The factor of `mode`
  /// itself is not read, and may be empty. `out` has `shape()[mode]` rows, and a column for each
  /// combination of the other factors' columns, with later modes varying fastest.
  void apply(const std::vector<ConstArray>& factors, std::size_t mode, Array out) const;
};

/// Flattens the tensor to a matrix, and prepares SpMV, or SpMM if k is above 1.
PreparedMatrix prepare(const Tensor& tensor, const PrepareOptions& options = {});

/// Prepares MTTKRP for every mode, or for one mode alone.
PreparedMttkrp prepare_mttkrp(const Tensor& tensor, const PrepareOptions& options,
                              std::optional<std::size_t> only_mode = {});

/// One MTTKRP, in the format that is quickest to pack. It takes k and the type from `out`.
void mttkrp(const Tensor& tensor, const std::vector<ConstArray>& factors, std::size_t mode,
            Array out, int threads = 0);

/// The same two for TTMc, which is the tensor times the transposed factor of every other mode.
PreparedTtmc prepare_ttmc(const Tensor& tensor, const PrepareOptions& options,
                          std::optional<std::size_t> only_mode = {});
void ttmc(const Tensor& tensor, const std::vector<ConstArray>& factors, std::size_t mode, Array out,
          int threads = 0);

}  // namespace spbench
