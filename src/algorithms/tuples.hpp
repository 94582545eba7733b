// Merges some of a tensor's modes into one, whose indices are the tuples that occur in them.
#pragma once

#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

class Tuples {
 public:
  /// `merged` gets the tensor's entries, with the tuples as its first mode and then the other
  /// modes. The modes' indices must have fewer than 64 bits together.
  Tuples(const CooTensor& tensor, ModeGroup own_modes, CooTensor& merged, const Team& team);

  Index count() const { return count_; }

  /// Finishes the MTTKRP of one of the modes. `partial` is that of the merged mode, and each of its
  /// rows adds to one row of the result, times the rows that its tuple selects in the other modes.
  /// Every row of the result must have a tuple. It needs a Team of the problem's size alive.
  void contract(const Bytes& partial, const Call& call, const Problem& problem) const;

  const ModeGroup modes;

 private:
  using Id = CooEntries::Id;

  void list(const CooTensor& tensor, const Buffer<Index>& keys, const Team& team);
  template <class T>
  void contract_as(const T* partial, const Call& call, const Problem& problem) const;

  Index count_ = 0;
  /// For each mode, every tuple in the order of its index there: its number and then its indices.
  std::vector<Buffer<Id>> lists_;
};

}  // namespace spbench
