#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "kernels/formats/tensor_slim/entry_words.hpp"
#include "kernels/formats/tensor_slim/plan.hpp"

namespace spbench::tensor_slim {

/// The bytes of each mode's index in a copy. The output mode's is an offset within its band.
inline std::vector<int> index_bytes(const CopyPlan& plan, const CooTensor& tensor) {
  std::vector<int> bytes;
  for (const std::size_t mode : tensor.all_modes()) {
    const unsigned bits =
        mode == plan.output ? std::min(tensor.bits(mode), plan.band_bits) : tensor.bits(mode);
    bytes.push_back(bytes_to_hold((Index{1} << bits) - 1));
  }
  return bytes;
}

/// Writes the records that the kernel's IndexRecords reads: some modes' indices, side by side.
class RecordForm {
 public:
  RecordForm(ModeSet modes, const CopyPlan& plan, const CooTensor& tensor) {
    const std::vector<int> widths = index_bytes(plan, tensor);
    for (const std::size_t mode : tensor.all_modes()) {
      if (!has_mode(modes, mode)) continue;
      const Index mask = mode == plan.output ? (Index{1} << plan.band_bits) - 1 : UINT32_MAX;
      fields_.push_back({mode, mask, bytes_, widths[mode]});
      bytes_ += static_cast<Index>(widths[mode]);
    }
  }

  Index bytes() const { return bytes_; }

  /// One record for each of the `entries`, whose words lie one after another.
  void write(const EntryWords& sorted, std::span<const Index> entries, std::byte* target) const {
    for (const Field field : fields_) {
      EntryWords::Field source = sorted.index(field.mode);
      source.mask &= field.mask;
      sorted.write(source, entries, target + field.offset, field.width, bytes_);
    }
  }

  /// Calls `body` with one mode's index in each of these records.
  template <class Body>
  void for_each_index(std::size_t mode, const std::byte* records, Range range, Body body) const {
    const Field field = *std::ranges::find(fields_, mode, &Field::mode);
    with_unsigned(field.width, [&](auto index) {
      for (Index i = range.begin; i < range.end; ++i) {
        std::memcpy(&index, records + i * bytes_ + field.offset, sizeof index);
        body(index);
      }
    });
  }

 private:
  struct Field {
    std::size_t mode;
    Index mask;
    Index offset;
    int width;
  };

  std::vector<Field> fields_;
  Index bytes_ = 0;
};

}  // namespace spbench::tensor_slim
