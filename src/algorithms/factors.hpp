// The factor matrices that a decomposition of a tensor works on.
//
// Under MPI a process has some of the entries, and those rows of each factor that they select: its
// local rows. Every row also has one owner, which updates it. Owners send a factor's rows to the
// processes that use them, and collect the sums of a product's rows.
#pragma once

#include <span>
#include <vector>

#include "algorithms/dimension_tree.hpp"
#include "data/dense/result_entries.hpp"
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
    return local.span().first(tensor.size(mode) * problem.product_row_bytes(mode));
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
  /// Of the largest product.
  static Index product_bytes(const CooTensor& tensor, const Problem& problem);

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

  /// Calls the kernel. Returns the owned rows of its product, which last until the next call.
  std::span<const std::byte> multiply(std::size_t mode);
  std::span<const std::byte> owned_product(std::size_t mode) const {
    return exchange.owned_product(mode, product);
  }

  /// The owned rows of a factor. Its column c is the stored one `columns[c]`, over that one's
  /// divisor, or 0 if the divisor is.
  EntryView entries(std::size_t mode, std::vector<Index> columns, std::vector<double> divisors);

  DimensionTree& tree;
  FactorExchange& exchange;
  const CooTensor& tensor;
  const Problem& problem;
  Bytes product;  ///< The local rows of the last product.
  Index products_taken = 0;

 private:
  std::vector<Bytes> local_;
  std::vector<const void*> operands_;
};

/// A CP model with its heaviest component first. Each factor's columns are divided by `divisors`,
/// and `weights` allow for that.
CaseResult sorted_model(Factors& factors, const std::vector<double>& weights,
                        const std::vector<std::vector<double>>& divisors);

}  // namespace spbench
