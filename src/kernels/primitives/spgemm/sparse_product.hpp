#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/index.hpp"
#include "base/system/team.hpp"
#include "data/io/write/write_tensor.hpp"
#include "kernels/kernel.hpp"
#include "kernels/plugins/allocate.hpp"
#include "kernels/shared/sparse_result.hpp"

namespace spbench {

/// Calls a kernel of SpGEMM, and holds the result of the last call. The result of a library or a
/// plugin lasts only until that is unloaded, unless it has been copied.
class SparseProduct : private kernel::SparseResult {
 public:
  explicit SparseProduct(std::shared_ptr<Kernel> kernel);
  SparseProduct(const SparseProduct&) = delete;
  SparseProduct& operator=(const SparseProduct&) = delete;
  ~SparseProduct() = default;

  Kernel& kernel() const { return *kernel_; }
  const Call& call() const { return call_; }
  /// Throws ResourceError if the result turns out not to fit, and what the kernel throws.
  void multiply(Index times = 1);
  /// Later calls compute only the values of the last result.
  void keep_structure() { keeps_structure = true; }
  /// Spoils the last result's values, so that a call that leaves any out shows.
  void poison(const Team& team);

  // These are of the last call, and need `Kernel::fetch` after it.

  /// Why the arrays cannot even be read as CSR, if so. The others need that they can.
  std::optional<std::string> find_malformed_offsets() const;
  Index offset(Index row) const { return read(offsets, offset_bits, row); }
  Index column(Index entry) const { return read(columns, index_bits, entry); }
  const void* elements() const { return values; }
  Index entries() const { return offset(rows_); }
  Index bytes() const;
  void copy_unless_own();
  /// With the first tensor's free modes and then the second's. The object must outlive it.
  EntryView view() const;

 private:
  using Block = std::unique_ptr<void, modules::Free>;

  static Index read(const void* indices, int bits, Index position) {
    return bits == 32 ? static_cast<const std::uint32_t*>(indices)[position]
                      : static_cast<const Index*>(indices)[position];
  }
  void* allocate(Block& block, Index size);
  void renew_offsets();
  void renew_entries(Index count);

  std::shared_ptr<Kernel> kernel_;
  Index rows_;
  Call call_;
  std::array<Block, 3> blocks_;
};

}  // namespace spbench
