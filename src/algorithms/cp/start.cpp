#include "algorithms/cp/start.hpp"

#include "algorithms/cp/als.hpp"
#include "data/tensor/axes.hpp"

namespace spbench::als {
namespace {

/// The rows of empty slices are not stored, but a start has them, and they count in the first
/// iteration. Only in a compacted mode does a start that follows a rule go without them.
bool counts_empty_slices(const OperandSource& source, const Factors& factors, std::size_t mode) {
  const Axis all = factors.tensor.modes[mode].uncompacted();
  const Processes& processes = factors.processes();
  if (processes.sum(factors.exchange.owned_rows(mode).count) == all.count) return false;
  return source.is_given() ||
         !is_compacted(all, processes.sum(factors.tensor.nnz()), factors.problem.mode_compaction);
}

/// Of this process's share of all the mode's rows, divided by `magnitudes`.
Gram gram_of_all_rows(const OperandSource& source, const Factors& factors, std::size_t mode,
                      const std::vector<double>& magnitudes, FactorUpdate& dense,
                      const Team& team) {
  const Problem& problem = factors.problem;
  const Axis all = factors.tensor.modes[mode].uncompacted();
  if (all.count > UINT32_MAX) {
    throw Unsupported(fmt::format("mode {} is too long for a factor matrix; leave out '{}'",
                                  problem.mode_number(mode), option_text("compact", "never")));
  }
  Gram gram(problem.k * problem.k, 0);
  const auto add_rows = [&](Range range) {
    Buffer<Index> ids(range.size());
    std::iota(ids.begin(), ids.end(), range.begin);
    Bytes rows(range.size() * problem.row_bytes());
    source.write({all.select(ids), problem.k}, mode, problem.dtype, team, rows);
    dense.divide_columns(rows, magnitudes);
    std::ranges::transform(gram, dense.gram_of(rows), gram.begin(), std::plus());
  };
  const Processes& processes = factors.processes();
  for_each_batch(share(all.count, processes.part(), processes.parts()), add_rows, piece_size);
  return gram;
}

}  // namespace

Start make_start(const OperandSource& source, Factors& factors, FactorUpdate& dense,
                 const Team& team) {
  const Problem& problem = factors.problem;
  Start start;
  for (const std::size_t mode : factors.tensor.all_modes()) {
    Bytes& factor = factors.owned(mode);
    source.write({factors.exchange.owned_rows(mode), problem.k}, mode, problem.dtype, team, factor);
    const std::vector<double> magnitudes(
        problem.k,
        power_of_two_near(factors.processes().max(dense.largest_magnitude(factor.span()))));
    dense.divide_columns(factor, magnitudes);
    Gram& gram = start.grams.emplace_back(
        counts_empty_slices(source, factors, mode)
            ? gram_of_all_rows(source, factors, mode, magnitudes, dense, team)
            : dense.gram_of(factor));
    factors.exchange.add_up(gram);
    if (!is_finite(gram)) throw FactorOverflow(problem.dtype, mode, 0);
    dense.normalize(factor, gram);
    start.factors.push_back(factor);
  }
  return start;
}

}  // namespace spbench::als
