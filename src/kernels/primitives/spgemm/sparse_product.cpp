#include "kernels/primitives/spgemm/sparse_product.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/system/memory.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/entries.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/problem.hpp"
#include "spbench/error.hpp"

namespace spbench {

SparseProduct::SparseProduct(std::shared_ptr<Kernel> kernel)
    : kernel_(std::move(kernel)),
      rows_(kernel_->input.matrix.rows.count),
      call_{{}, static_cast<SparseResult*>(this)} {
  allocate_offsets = [](SparseResult& self) { static_cast<SparseProduct&>(self).renew_offsets(); };
  allocate_entries = [](SparseResult& self, Index count) {
    static_cast<SparseProduct&>(self).renew_entries(count);
  };
}

// By malloc, as the libraries' results are, so that both pay the same for fresh pages.
void* SparseProduct::allocate(Block& block, Index size) {
  block.reset(modules::allocate(size));
  lacks_memory = lacks_memory || !block;
  return block.get();
}

void SparseProduct::renew_offsets() {
  blocks_ = {};
  columns = values = nullptr;
  offsets = allocate(blocks_[0], (rows_ + 1) * sizeof(Index));
  if (!lacks_memory) own_offsets()[0] = 0;
}

void SparseProduct::renew_entries(Index count) {
  const Index element = kernel_->problem().element_bytes();
  lacks_memory = count * (sizeof(std::uint32_t) + element) > memory::available();
  if (lacks_memory) return;
  columns = allocate(blocks_[1], count * sizeof(std::uint32_t));
  values = allocate(blocks_[2], count * element);
}

void SparseProduct::multiply(Index times) {
  kernel_->repeat({&call_, 1}, times);
  if (!lacks_memory) return;
  throw ResourceError(fmt::format(
      "the result, which was estimated at {:.3g} entries, does not fit in memory beside the "
      "kernel's workspace",
      kernel_->input.contraction->expected_entries()));
}

void SparseProduct::poison(const Team& team) {
  if (find_malformed_offsets()) return;
  team.run_shares(entries() * kernel_->problem().element_bytes(), [&](Range own) {
    std::fill_n(static_cast<unsigned char*>(values) + own.begin, own.size(),
                poison_byte(kernel_->problem().dtype));
  });
}

std::optional<std::string> SparseProduct::find_malformed_offsets() const {
  if (offsets == nullptr) return "the result has no row offsets";
  for (const int bits : {offset_bits, index_bits}) {
    if (bits != 32 && bits != 64) return fmt::format("the result has indices of {} bits", bits);
  }
  if (offset(0) != 0) return "the result's row offsets do not start at 0";
  const Index width = kernel_->input.contraction->free_axis().count;
  for (Index row = 0; row < rows_; ++row) {
    if (offset(row + 1) < offset(row))
      return fmt::format("the result's stored row {} ends before it starts", row + 1);
    // So that wild offsets are not followed. A few entries too many get a better message later.
    if (offset(row + 1) - offset(row) > 2 * width)
      return fmt::format("the result's stored row {} has more entries than columns", row + 1);
  }
  if (entries() > 0 && (columns == nullptr || values == nullptr))
    return "the result lacks its columns or its values";
  return std::nullopt;
}

Index SparseProduct::bytes() const {
  return (rows_ + 1) * static_cast<Index>(offset_bits / 8) +
         entries() * (static_cast<Index>(index_bits / 8) + kernel_->problem().element_bytes());
}

void SparseProduct::copy_unless_own() {
  if (kernel_->variant.is_own()) return;
  memory::require(2 * static_cast<double>(bytes()), "a copy of the result");
  const Index count = entries();
  const auto copy = [&](Block& block, const void* source, Index size) {
    if (allocate(block, size) == nullptr) throw std::bad_alloc();
    return size == 0 ? block.get() : std::memcpy(block.get(), source, size);
  };
  offsets = copy(blocks_[0], offsets, (rows_ + 1) * static_cast<Index>(offset_bits / 8));
  columns = copy(blocks_[1], columns, count * static_cast<Index>(index_bits / 8));
  values = copy(blocks_[2], values, count * kernel_->problem().element_bytes());
}

EntryView SparseProduct::view() const {
  const Axis& rows = kernel_->input.matrix.rows;
  const Axis& free = kernel_->input.contraction->free_axis();
  EntryView all{rows.sizes, entries(), {}};
  all.sizes.insert(all.sizes.end(), free.sizes.begin(), free.sizes.end());
  all.read = [this, &rows, &free](Range range, Entries& batch) {
    Buffer<Index> row_ids(range.size());
    Buffer<Index> column_ids(range.size());
    Index row = first_where({0, rows_}, [&](Index one) { return offset(one + 1) > range.begin; });
    for (Index i = 0; i < range.size(); ++i) {
      while (offset(row + 1) <= range.begin + i) ++row;
      row_ids[i] = row;
      column_ids[i] = column(range.begin + i);
    }
    batch.coordinates.clear();
    for (const auto& [axis, ids] : {std::pair(&rows, &row_ids), std::pair(&free, &column_ids)}) {
      for (std::size_t position = 0; position < axis->modes.size(); ++position)
        axis->look_up(position, batch.coordinates.emplace_back(*ids));
    }
    const Problem& problem = kernel_->problem();
    load_elements(problem.dtype,
                  static_cast<const std::byte*>(values) + range.begin * problem.element_bytes(),
                  range.size(), batch);
  };
  return all;
}

}  // namespace spbench
