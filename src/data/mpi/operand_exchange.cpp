#include "data/mpi/operand_exchange.hpp"

#include <algorithm>
#include <cstring>

#include "base/system/on_threads.hpp"

namespace spbench::mpi {

OperandExchange::OperandExchange(const SharedAxis& axis, Index row_bytes,
                                 const Processes& processes)
    : axis_(axis),
      processes_(processes),
      row_bytes_(row_bytes),
      receives_(stretches_of(axis.borrowed)) {
  if (row_bytes > INT32_MAX) throw ResourceError("a row of the operand is too long for MPI");
  // A process's own rows are copied straight to their place.
  std::vector<Index> lengths;
  for (const Buffer<Index>& positions : axis.lent) lengths.push_back(positions.size());
  lengths[processes.part()] = 0;
  receives_.counts[processes.part()] = 0;
  sends_ = stretches_of(lengths);
  const Index sent = std::accumulate(lengths.begin(), lengths.end(), Index{0});
  memory::require(static_cast<double>(axis.owned.count + sent) * static_cast<double>(row_bytes),
                  "the case");
  owned_ = Bytes(axis.owned.count * row_bytes);
  outgoing_ = Bytes(sent * row_bytes);
}

void OperandExchange::copy_rows(std::span<const Index> positions, std::byte* target) const {
  const auto copy = [&, source = owned_.as<std::byte>()](auto bytes) {
    for (Index i = 0; i < positions.size(); ++i)
      std::memcpy(target + i * bytes, source + positions[i] * bytes, bytes);
  };
  // A call of memcpy for each element would take longer than SpMV itself.
  if (row_bytes_ == 4) return copy(std::integral_constant<Index, 4>());
  if (row_bytes_ == 8) return copy(std::integral_constant<Index, 8>());
  copy(row_bytes_);
}

void OperandExchange::run(int threads, Bytes& operand) {
  on_threads(threads, [&](int thread) {
    for (Index process = 0; process < processes_.parts(); ++process) {
      const std::span<const Index> positions = axis_.lent[process];
      const Range own =
          share(positions.size(), static_cast<Index>(thread), static_cast<Index>(threads));
      const bool is_self = process == processes_.part();
      const Index first =
          static_cast<Index>((is_self ? receives_ : sends_).starts[process]) + own.begin;
      copy_rows(positions.subspan(own.begin, own.size()),
                (is_self ? operand : outgoing_).as<std::byte>() + first * row_bytes_);
    }
  });
  processes_.exchange_unchecked(outgoing_.as(), sends_, operand.as(), receives_,
                                static_cast<int>(row_bytes_));
}

template <class T>
void OperandExchange::add_up(Range rows, const T* own_terms, T* sums) const {
  const Index k = row_bytes_ / sizeof(T);
  std::fill_n(sums + rows.begin * k, rows.size() * k, T{});
  for (Index process = 0; process < processes_.parts(); ++process) {
    const Buffer<Index>& positions = axis_.lent[process];
    const T* terms = process == processes_.part()
                         ? own_terms + static_cast<Index>(receives_.starts[process]) * k
                         : outgoing_.as<T>() + static_cast<Index>(sends_.starts[process]) * k;
    for (Index i = first_where({0, positions.size()},
                               [&](Index j) { return positions[j] >= rows.begin; });
         i < positions.size() && positions[i] < rows.end; ++i) {
      T* sum = sums + positions[i] * k;
#pragma omp simd
      for (Index c = 0; c < k; ++c) sum[c] += terms[i * k + c];
    }
  }
}

void OperandExchange::collect_sums(int threads, Dtype dtype, const std::byte* terms, Bytes& sums) {
  processes_.exchange_unchecked(terms, receives_, outgoing_.as(), sends_,
                                static_cast<int>(row_bytes_));
  on_threads(threads, [&](int thread) {
    const Range rows =
        share(axis_.owned.count, static_cast<Index>(thread), static_cast<Index>(threads));
    if (dtype == Dtype::f32)
      return add_up(rows, reinterpret_cast<const float*>(terms), sums.as<float>());
    add_up(rows, reinterpret_cast<const double*>(terms), sums.as<double>());
  });
}

}  // namespace spbench::mpi
