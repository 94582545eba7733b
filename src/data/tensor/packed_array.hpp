// Read-only arrays that keep numbers in their narrowest exact form.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"

namespace spbench {

/// Integers as offsets from the smallest, in 0, 1, 2, 4 or 8 bytes each.
class PackedInts {
 public:
  using Element = Index;

  PackedInts() = default;
  explicit PackedInts(std::span<const Index> numbers);

  /// first, first + 1, and so on, in no memory.
  static PackedInts consecutive(Index first, Index count);

  Index size() const { return size_; }
  /// Bounds on the numbers, exact until `pop_back`.
  Index min() const { return min_; }
  Index max() const { return max_; }

  Index operator[](Index position) const;
  void read(Index first, std::span<Index> numbers) const;

  void shift(std::int64_t amount);
  void pop_back() { --size_; }

  Index bytes() const { return offsets_.size(); }
  /// Gives the memory back to the system. The size stays, and reading becomes a logic error.
  void release();
  bool is_released() const { return is_released_; }

 private:
  Bytes offsets_;
  Index size_ = 0;
  Index min_ = 0;
  Index max_ = 0;
  int width_ = 0;
  bool consecutive_ = false;
  bool is_released_ = false;
};

/// True if a float keeps every bit of every value.
bool all_singles(std::span<const double> values);

/// Doubles as small integers, as floats or as they are, whichever keeps every bit.
class PackedValues {
 public:
  using Element = double;

  struct Bounds {
    double min;
    double max;
  };

  PackedValues() = default;
  explicit PackedValues(std::span<const double> values);

  Index size() const { return codes_.size(); }
  void read(Index first, std::span<double> values) const;

  Index bytes() const { return codes_.bytes(); }
  void release() { codes_.release(); }
  bool is_released() const { return codes_.is_released(); }

  /// Empty unless every value is an integer below 2^51 in size, and none is -0.
  std::optional<Bounds> integer_bounds() const;

 private:
  enum class Form { integer, single, full };

  PackedInts codes_;
  Form form_ = Form::full;
};

/// One long array made of separately packed pieces, so that it grows without being copied.
template <class Piece>
class Pieced {
 public:
  using Element = typename Piece::Element;

  Pieced() = default;
  explicit Pieced(std::vector<Piece> pieces) {
    for (Piece& piece : pieces) append(std::move(piece));
  }

  void append(Piece piece) {
    if (piece.size() == 0) return;
    starts_.push_back(size_);
    size_ += piece.size();
    pieces_.push_back(std::move(piece));
  }

  Index size() const { return size_; }
  const std::vector<Piece>& pieces() const { return pieces_; }
  std::vector<Piece> take_pieces() && { return std::move(pieces_); }

  Index bytes() const {
    Index total = 0;
    for (const Piece& piece : pieces_) total += piece.bytes();
    return total;
  }

  /// Releases the pieces that lie wholly in `range`, going back until one is released already.
  /// Threads may do this at once for ranges that do not overlap.
  void release(Range range) {
    auto i = static_cast<Index>(std::ranges::lower_bound(starts_, range.end) - starts_.begin());
    while (i-- > 0 && starts_[i] >= range.begin) {
      if (starts_[i] + pieces_[i].size() > range.end) continue;
      if (pieces_[i].is_released()) break;
      pieces_[i].release();
    }
  }

  void release_all() {
    for (Piece& piece : pieces_) piece.release();
  }

  Element operator[](Index position) const {
    Element element{};
    read(position, {&element, 1});
    return element;
  }

  void read(Index first, std::span<Element> elements) const {
    auto next = static_cast<Index>(std::ranges::upper_bound(starts_, first) - starts_.begin());
    for (; !elements.empty(); ++next) {
      const Piece& piece = pieces_[next - 1];
      const Index offset = first - starts_[next - 1];
      const Index count = std::min<Index>(elements.size(), piece.size() - offset);
      piece.read(offset, elements.first(count));
      elements = elements.subspan(count);
      first += count;
    }
  }

  /// Resizes `elements` to the range.
  void read(Range range, Buffer<Element>& elements) const {
    elements.resize(range.size());
    read(range.begin, std::span<Element>(elements));
  }

 private:
  std::vector<Piece> pieces_;
  std::vector<Index> starts_;
  Index size_ = 0;
};

using IndexArray = Pieced<PackedInts>;
using ValueArray = Pieced<PackedValues>;

/// The size of a piece where nothing else decides it.
inline constexpr Index piece_size = Index{1} << 15;

IndexArray pack_indices(std::span<const Index> numbers);

/// As PackedValues::integer_bounds, and without a pass over the values.
std::optional<PackedValues::Bounds> integer_bounds(const ValueArray& values);

/// The first value for which `is_wanted` holds.
template <class Predicate>
std::optional<double> find_value(const ValueArray& values, Predicate is_wanted) {
  Buffer<double> batch;
  for (Index first = 0; first < values.size(); first += batch_size) {
    values.read({first, std::min(first + batch_size, values.size())}, batch);
    const auto found = std::ranges::find_if(batch, is_wanted);
    if (found != batch.end()) return *found;
  }
  return std::nullopt;
}

}  // namespace spbench
