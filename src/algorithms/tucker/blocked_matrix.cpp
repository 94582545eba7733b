#include "algorithms/tucker/blocked_matrix.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/blas.hpp"
#include "algorithms/block_product.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/on_threads.hpp"
#include "kernels/formats/problem.hpp"
#include "spbench/options.hpp"

namespace spbench::hooi {
namespace {

/// `product` must have room for whole tiles of rows.
// NOLINTNEXTLINE(readability-non-const-parameter): it misses that BlockProduct writes there.
void multiply_block(View<double> left, const double* right, Index width, double* product) {
  BlockProduct<double>{left.first, left.position(1, 0), left.position(0, 1), right,
                       product,    left.rows,           left.columns,        width}
      .compute();
}

}  // namespace

BlockedMatrix::BlockedMatrix(View<double> elements, const Factors& factors)
    : factors_(factors), shape_(elements) {}

BlockedMatrix::BlockedMatrix(std::span<const std::byte> elements, Index width,
                             const Factors& factors)
    : factors_(factors),
      shape_{nullptr, elements.size() / factors.problem.element_bytes() / width, width, false,
             width} {
  if (factors.problem.dtype == Dtype::f32) {
    floats_ = reinterpret_cast<const float*>(elements.data());
  } else {
    shape_.first = const_cast<double*>(reinterpret_cast<const double*>(elements.data()));
  }
}

void BlockedMatrix::leave_out(View<double> directions) { left_out_.emplace(directions); }

Index BlockedMatrix::cached_rows() const {
  return round_up(
      std::clamp<Index>(factors_.problem.cache(2) / 4 / sizeof(double) / columns(), 32, 512),
      tile_rows);
}

// Blocks start at whole tiles, so that no thread's product writes into the next one's rows.
void BlockedMatrix::for_each_block(Index block_rows, const OnBlock& body) const {
  const Problem& problem = factors_.problem;
  const bool is_copied = floats_ != nullptr || left_out_;
  const Index share_rows = round_up(divide_up(rows(), problem.parts()), tile_rows);
  std::vector<Buffer<double>> spares(problem.parts());
  for (Buffer<double>& spare : spares)
    spare.resize(is_copied ? std::min(block_rows, share_rows) * columns() : 0);
  on_threads(problem.threads, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    const auto take = [&](Range block) {
      body(part, block, is_copied ? copy_block(block, spares[part]) : shape_.block(block));
    };
    for_each_batch({part * share_rows, std::min((part + 1) * share_rows, rows())}, take,
                   block_rows);
  });
}

View<double> BlockedMatrix::copy_block(Range rows, Buffer<double>& spare) const {
  const View<double> block{spare.data(), rows.size(), columns(), shape_.by_columns,
                           shape_.by_columns ? rows.size() : columns()};
  double* next = spare.data();
  shape_.for_each(rows, [&](Index position, Index /*row*/, Index /*column*/) {
    *next++ = floats_ != nullptr ? floats_[position] : shape_.first[position];
  });
  for (Index direction = 0; left_out_ && direction < left_out_->rows(); ++direction) {
    const double* along = &left_out_->view().at(direction, 0);
    for (Index i = 0; i < block.rows; ++i) {
      double* row = &block.at(i, 0);
      const Index step = block.position(0, 1);
      double part = 0;
#pragma omp simd reduction(+ : part)
      for (Index j = 0; j < block.columns; ++j) part += row[j * step] * along[j];
      for (Index j = 0; j < block.columns; ++j) row[j * step] -= part * along[j];
    }
  }
  return block;
}

void BlockedMatrix::add_up(const std::vector<std::span<double>>& parts) const {
  if (parts.size() > 1) {
    on_threads(factors_.problem.threads, [&](int thread) {
      const Range own =
          share(parts[0].size(), static_cast<Index>(thread), factors_.problem.parts());
      for (const std::span<double> other : std::span(parts).subspan(1)) {
        for (Index i = own.begin; i < own.end; ++i) parts[0][i] += other[i];
      }
    });
  }
  factors_.exchange.add_up(parts[0]);
}

Buffer<double> BlockedMatrix::gram() const {
  const Index n = columns();
  // Each thread clears its own, and one that gets no rows never touches it.
  std::vector<Buffer<double>> grams(factors_.problem.parts());
  for (Buffer<double>& own : grams) own.resize(n * n);
  std::vector<std::span<double>> used(grams.size());
  std::ranges::fill(used[0] = grams[0], 0);
  for_each_block(std::max<Index>(cached_rows(), 256),
                 [&](Index part, Range /*rows*/, View<double> block) {
                   if (used[part].empty()) std::ranges::fill(used[part] = grams[part], 0);
                   Blas::instance().add_gram(block, used[part].data());
                 });
  std::erase_if(used, [](std::span<double> own) { return own.empty(); });
  add_up(used);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) grams[0][i * n + j] = grams[0][j * n + i];
  }
  return std::move(grams[0]);
}

Dense BlockedMatrix::times(const Dense& right) const {
  Dense product(rows(), right.columns());
  for_each_block(cached_rows(), [&](Index /*part*/, Range rows, View<double> block) {
    multiply_block(block, right.view().first, right.columns(), &product.view().at(rows.begin, 0));
  });
  return product;
}

Dense BlockedMatrix::sum_products(
    Index width,
    const std::function<const double*(Index part, Range rows, View<double> block)>& left_of) const {
  const Index size = round_up(columns(), tile_rows) * padded<double>(width);
  // For each thread, its sum and then a block's term.
  std::vector<Buffer<double>> spares(factors_.problem.parts());
  for (Buffer<double>& own : spares) own.resize(2 * size);
  Dense sum(columns(), width);
  std::vector<std::span<double>> used(spares.size());
  used[0] = sum.elements();
  for_each_block(cached_rows(), [&](Index part, Range rows, View<double> block) {
    if (used[part].empty()) std::ranges::fill(used[part] = std::span(spares[part]).first(size), 0);
    double* term = spares[part].data() + size;
    multiply_block(block.transposed(), left_of(part, rows, block), width, term);
    at_full_speed([&] {
      std::ranges::transform(used[part], std::span(term, size), used[part].begin(), std::plus());
    });
  });
  std::erase_if(used, [](std::span<double> own) { return own.empty(); });
  add_up(used);
  return sum;
}

Dense BlockedMatrix::transposed_times(const Dense& left) const {
  return sum_products(left.columns(), [&](Index /*part*/, Range rows, View<double> /*block*/) {
    return &left.view().at(rows.begin, 0);
  });
}

Dense BlockedMatrix::gram_times(const Dense& right) const {
  const std::vector<Dense> halfway(factors_.problem.parts(), Dense(cached_rows(), right.columns()));
  return sum_products(right.columns(), [&](Index part, Range /*rows*/, View<double> block) {
    multiply_block(block, right.view().first, right.columns(), halfway[part].view().first);
    return halfway[part].view().first;
  });
}

}  // namespace spbench::hooi
