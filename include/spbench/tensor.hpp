// A sparse tensor or matrix in memory. Modes and coordinates count from 0.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "spbench/array.hpp"
#include "spbench/error.hpp"

namespace spbench {

/// A long call runs this on the calling thread about 20 times a second. To stop the call, throw
/// from it: the call then throws the same exception.
using Poll = std::function<void()>;

/// It keeps a compact copy of its entries, sorted and with duplicates added up. It never changes,
/// so copies of it are cheap, and threads can share it. The constructors throw InputError if an
/// index is out of range or the arrays' sizes do not match.
class Tensor {
 public:
  /// `coords` has the coordinates of the first entry, then those of the second, and so on.
  Tensor(Indices coords, ConstArray values, std::vector<std::uint64_t> shape,
         const Poll& poll = {});

  static Tensor from_csr(std::uint64_t rows, std::uint64_t cols, Indices row_offsets,
                         Indices col_indices, ConstArray values, const Poll& poll = {});
  static Tensor from_coo(std::uint64_t rows, std::uint64_t cols, Indices row_indices,
                         Indices col_indices, ConstArray values, const Poll& poll = {});

  const std::vector<std::uint64_t>& shape() const;
  std::size_t order() const { return shape().size(); }
  std::uint64_t nnz() const;
  /// The type of the values given. For a file it is f64, c128, or i64 if f64 would round integers.
  Dtype dtype() const;

  /// Writes `nnz() * order()` coordinates and `nnz()` values, laid out as the constructor has them.
  void copy_to(std::span<std::int64_t> coords, Array values, const Poll& poll = {}) const;

  /// What `load` decided about the file, such as that its indices count from 0.
  const std::vector<std::string>& notes() const;
  /// What it found doubtful.
  const std::vector<std::string>& warnings() const;

  // For the library's own use.
  struct Data;
  explicit Tensor(std::shared_ptr<const Data> data);
  const std::shared_ptr<const Data>& contents() const { return data_; }

 private:
  std::shared_ptr<const Data> data_;
};

struct LoadOptions {
  ReadOptions read{};
  Duplicates duplicates = Duplicates::sum;
  Poll poll{};
};

/// Reads any input that `spbench run` takes. Throws InputError and ResourceError.
Tensor load(const std::string& path, const LoadOptions& options = {});

}  // namespace spbench
