// A tensor's entries with their indices and their coded values packed into 64-bit words. Most
// tensors need one word for an entry, so sorting and comparing them moves few bytes.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/tensor/coo_sort.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/slim/value_coding.hpp"

namespace spbench::tensor_slim {

class EntryWords {
 public:
  /// Where a number lies among an entry's words.
  struct Field {
    Index word = 0;
    unsigned shift = 0;
    Index mask = 0;

    Index of(const Index* entry) const { return entry[word] >> shift & mask; }
  };
  /// Some bits of each of an entry's words.
  using Masks = std::vector<Index>;

  /// All three must outlive the object.
  EntryWords(const CooTensor& tensor, const slim::ValueCoding& coding, const Team& team);

  /// Entries with equal keys keep the tensor's order.
  void sort_by(const EntryKey& key);

  Index count() const { return tensor_.nnz(); }
  Index width() const { return width_; }
  const Index* at(Index entry) const { return words_.data() + entry * width_; }
  const Field& index(std::size_t mode) const { return indices_[mode]; }
  const Field& value() const { return value_; }
  bool has_only_finite_values() const { return is_finite_; }

  /// Of these bits of each mode's index.
  Masks masks_of(const std::vector<Index>& bits_by_mode) const;

  /// Calls `body` with the words of an entry, as a constant if that is 1.
  template <class Body>
  auto with_width(Body body) const {
    return width_ == 1 ? body(std::integral_constant<Index, 1>()) : body(width_);
  }

  /// Writes that field of each of the `entries`, whose words lie one after another. Each number has
  /// `bytes` bytes, and starts `step` bytes after the last.
  void write(Field field, std::span<const Index> entries, std::byte* target, int bytes,
             Index step) const;

  /// A word for each entry, which is free between two sorts.
  Index* spare() { return spare_.data(); }

 private:
  struct Digit;

  void encode();

  std::vector<Digit> digits_of(EntryKey key) const;
  void sort_by(const Digit& digit);

  const CooTensor& tensor_;
  const slim::ValueCoding& coding_;
  const Team& team_;
  Field value_;
  std::vector<Field> indices_;
  Index width_ = 1;
  Buffer<Index> words_;
  Buffer<Index> spare_;
  std::optional<EntryKey> key_;
  std::atomic<bool> is_finite_ = true;
};

}  // namespace spbench::tensor_slim
