// The factor matrices that a decomposition of a tensor works on.
//
// Under MPI a process has some of the entries, and those rows of each factor that they select: its
// local rows. Every row also has one owner, which updates it. Owners send a factor's rows to the
// processes that use them, and collect the sums of a product's rows.
#pragma once

#include "algorithms/dimension_tree.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

/// This class itself serves a process that has the whole tensor. It owns all its local rows, and so
/// nothing is copied.
class FactorExchange {
 public:
  /// Both must outlive the object.
  FactorExchange(const CooTensor& own_tensor, const Problem& own_problem)
      : tensor(own_tensor), problem(own_problem) {}
  virtual ~FactorExchange() = default;

  virtual const Processes& processes() const { return Processes::alone(); }
  virtual const Axis& owned_rows(std::size_t mode) const { return tensor.modes[mode]; }
  virtual Bytes& owned_factor(std::size_t /*mode*/, Bytes& local) { return local; }
  virtual std::span<const std::byte> owned_product(std::size_t mode, const Bytes& local) const {
    return local.span().first(tensor.size(mode) * problem.row_bytes());
  }

  /// Fills the local rows from their owners'.
  virtual void share_factor(std::size_t /*mode*/, Bytes& /*local*/) {}
  /// Makes each owned row of the product the sum of the processes' local ones.
  virtual void collect_product(std::size_t /*mode*/, const Bytes& /*local*/) {}
  /// Replaces each number by its sum over the processes.
  virtual void add_up(std::span<double> /*numbers*/) {}

 protected:
  const CooTensor& tensor;
  const Problem& problem;
};

/// Each factor is row-major, with a column for each component.
class Factors {
 public:
  /// Both must outlive the object.
  Factors(DimensionTree& own_tree, FactorExchange& own_exchange);

  const Processes& processes() const { return exchange.processes(); }
  Bytes& owned(std::size_t mode) { return exchange.owned_factor(mode, local_[mode]); }
  /// As the kernel reads them.
  std::vector<const Bytes*> local() const;
  /// Call it after changing a factor, and before the kernel reads that one.
  void share(std::size_t mode) {
    exchange.share_factor(mode, local_[mode]);
    tree.note_change(mode);
  }

  /// Returns the owned rows of the product, which last until the next call.
  std::span<const std::byte> mttkrp(std::size_t mode);
  std::span<const std::byte> owned_product(std::size_t mode) const {
    return exchange.owned_product(mode, product);
  }

  DimensionTree& tree;
  FactorExchange& exchange;
  const CooTensor& tensor;
  const Problem& problem;
  Bytes product;  ///< The local rows of the last MTTKRP.

 private:
  std::vector<Bytes> local_;
  std::vector<const void*> operands_;
};

}  // namespace spbench
