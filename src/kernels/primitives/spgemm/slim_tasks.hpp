#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/tensor/contraction.hpp"
#include "kernels/primitives/spgemm/slim_abi.kernel.hpp"

namespace spbench::spgemm {

/// All that slim's kernel writes to beside the result: its tasks, each thread's workspace, and the
/// chunks in which rows are staged. It keeps them from one call to the next.
class SlimTasks {
 public:
  struct Needs {
    Index sum_bytes;           ///< Of one sum.
    Index staged_value_bytes;  ///< 0 if only the columns are staged.

    bool has_compact_sums;
  };

  SlimTasks(const Contraction& contraction, const Needs& needs, const Team& team);
  SlimTasks(const SlimTasks&) = delete;
  SlimTasks& operator=(const SlimTasks&) = delete;
  ~SlimTasks() = default;

  const kernel::SlimProduct* facts() const { return &product_; }

 private:
  void cut(const Contraction& contraction, Index parts);
  void allocate_workspaces(const Needs& needs, Index longest_task, const Team& team);
  void* chunk(Index number) noexcept;

  kernel::SlimProduct product_{};
  std::vector<kernel::ProductTask> tasks_;
  std::vector<Index> order_;
  std::vector<kernel::RowWorkspace> workspaces_;
  std::vector<std::deque<Bytes>> arrays_;  ///< For each thread.
  Index chunk_bytes_ = 0;
  std::mutex chunks_lock_;
  std::deque<Bytes> chunks_;
};

}  // namespace spbench::spgemm
