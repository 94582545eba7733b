#include "kernels/formats/format_array.hpp"

#include <cstring>

namespace spbench {

void FormatArray::zero(Range range) {
  std::fill_n(at<std::byte>(range.begin), range.size() * width_, std::byte{0});
}

void FormatArray::copy(const void* source, Index count, Index first) {
  std::copy_n(static_cast<const std::byte*>(source), count * width_, at<std::byte>(first));
}

void FormatArray::scatter(const void* source, std::span<const Index> targets) {
  with_width(width_, [&]<class Element>(Element) {
    const auto* next = static_cast<const Element*>(source);
    auto* target = storage_.as<Element>();
    for (const Index place : targets) std::memcpy(target + place, next++, sizeof(Element));
  });
}

Index FormatArray::index(Index position) const {
  return width_ == 4 ? storage_.as<std::uint32_t>()[position] : storage_.as<Index>()[position];
}

void FormatArray::store_indices(std::span<const Index> indices, Index first) {
  with_unsigned(static_cast<int>(width_), [&]<class Stored>(Stored) {
    std::ranges::transform(indices, at<Stored>(first),
                           [](Index index) { return static_cast<Stored>(index); });
  });
}

void FormatArray::scatter_indices(std::span<const Index> indices, std::span<const Index> targets) {
  with_unsigned(static_cast<int>(width_), [&]<class Stored>(Stored) {
    auto* target = storage_.as<Stored>();
    for (Index i = 0; i < targets.size(); ++i) target[targets[i]] = static_cast<Stored>(indices[i]);
  });
}

void FormatArray::scatter_values(const Matrix& matrix, Dtype dtype, Index first_entry,
                                 std::span<const Index> targets) {
  Bytes elements(std::min<Index>(targets.size(), batch_size) * width_);
  for_each_batch({0, targets.size()}, [&](Range batch) {
    matrix.read_elements({first_entry + batch.begin, first_entry + batch.end}, dtype,
                         elements.as());
    scatter(elements.as(), targets.subspan(batch.begin, batch.size()));
  });
}

}  // namespace spbench
