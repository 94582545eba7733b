#include "algorithms/start.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <numeric>

#include "base/system/processes.hpp"
#include "base/unsupported.hpp"
#include "base/wording.hpp"
#include "data/tensor/axes.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"
#include "data/tensor/packed_array.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {
namespace {

/// Only in a compacted mode does a start that follows a rule go without them.
bool counts_empty_slices(const OperandSource& source, const Factors& factors, std::size_t mode) {
  const Axis all = factors.tensor.modes[mode].uncompacted();
  const Processes& processes = factors.processes();
  if (processes.sum(factors.exchange.owned_rows(mode).count) == all.count) return false;
  return source.is_given() ||
         !is_compacted(all, processes.sum(factors.tensor.nnz()), factors.problem.mode_compaction);
}

}  // namespace

NonNegativeStart::NonNegativeStart(const OperandSource& source) : source_(source) {
  for (const double weight : source.weights()) {
    if (weight < 0)
      throw Unsupported(
          fmt::format("the start must not be negative, but it has the weight {}", weight));
  }
}

void NonNegativeStart::write(const OperandSlot& slot, Index number, Dtype dtype, const Team& team,
                             Bytes& target) const {
  source_.write(slot, number, dtype, team, target);
  team.run_shares(target.size() / element_bytes(dtype), [&](Range own) {
    with_real(dtype, [&]<class T>(T) {
      for (T& element : std::span(target.as<T>() + own.begin, own.size())) {
        if (element < 0 && is_given())
          throw Unsupported(fmt::format(
              "the start must not be negative, but a factor has the value {}", element));
        element = std::abs(element);
      }
    });
  });
}

std::vector<double> starting_weights(const OperandSource& source, Index rank) {
  std::vector<double> weights(source.weights().begin(), source.weights().end());
  weights.resize(rank, 1);
  return weights;
}

void write_start(const OperandSource& source, Factors& factors, std::size_t mode,
                 const Team& team) {
  source.write({factors.exchange.owned_rows(mode), factors.problem.factor_width(mode)}, mode,
               factors.problem.dtype, team, factors.owned(mode));
}

bool take_unstored_start(const OperandSource& source, const Factors& factors, std::size_t mode,
                         const Team& team, const std::function<void(Bytes& rows)>& take) {
  if (!counts_empty_slices(source, factors, mode)) return false;
  const Problem& problem = factors.problem;
  const Axis all = factors.tensor.modes[mode].uncompacted();
  if (all.count > UINT32_MAX) {
    throw Unsupported(fmt::format("mode {} is too long for a factor matrix; leave out '{}'",
                                  problem.mode_number(mode), option_text("compact", "never")));
  }
  const auto take_rows = [&](Range range) {
    Buffer<Index> ids(range.size());
    std::iota(ids.begin(), ids.end(), range.begin);
    Bytes rows(range.size() * problem.row_bytes());
    source.write({all.select(ids), problem.k}, mode, problem.dtype, team, rows);
    take(rows);
  };
  const Processes& processes = factors.processes();
  for_each_batch(share(all.count, processes.part(), processes.parts()), take_rows, piece_size);
  return true;
}

}  // namespace spbench
