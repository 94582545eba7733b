#include "kernels/reference/reference.hpp"

#include <algorithm>
#include <utility>

#include "base/system/parallel.hpp"

namespace spbench {
namespace {

/// Few enough to stay in a core's cache between being worked out and being compared.
constexpr Index most_block_elements = 8192;
/// So that every thread finds work where the rows are few and long.
constexpr Index fewest_blocks = 256;

}  // namespace

// The blocks do not depend on the thread count, so neither does the checksum's rounding.
Reference::Reference(Dtype dtype, Index rows, Index width, Compute compute)
    : dtype_(dtype),
      rows_(rows),
      width_(width),
      block_rows_(std::max<Index>(std::min(rows / fewest_blocks, most_block_elements / width), 1)),
      compute_(std::move(compute)) {}

double Reference::bytes_to_keep() const {
  return static_cast<double>(rows_) * static_cast<double>(width_) *
         ExpectedElements::bytes_each(dtype_);
}

void Reference::keep() {
  kept_.resize(block_count());
  for_each_block(
      [&](Index block, ExpectedElements& spare) { kept_[block] = elements_of(block, spare); });
  compute_ = nullptr;
}

Range Reference::rows_of(Index block) const {
  return {block * block_rows_, std::min(rows_, (block + 1) * block_rows_)};
}

const ExpectedElements& Reference::elements_of(Index block, ExpectedElements& spare) const {
  if (!compute_) return kept_[block];
  const Range rows = rows_of(block);
  spare.resize(dtype_, rows.size() * width_);
  compute_(rows, spare);
  return spare;
}

void Reference::for_each_block(const Visit& visit) const {
  parallel_ranges(block_count(), divide_up(block_count() + 1, fewest_blocks), [&](Range blocks) {
    ExpectedElements spare;
    for (Index block = blocks.begin; block < blocks.end; ++block) visit(block, spare);
  });
}

}  // namespace spbench
