#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/index.hpp"
#include "base/system/float_mode.hpp"
#include "base/system/memory.hpp"
#include "base/system/topology.hpp"

namespace spbench {

/// The OpenMP threads of one case, pinned for as long as the object lives. OpenMP keeps its threads
/// only between regions of one size, so start no region of another size meanwhile. A region that
/// names no size gets this one. The threads start and end in the creator's floating-point mode.
class Team {
 public:
  /// Throws ResourceError if OpenMP grants fewer threads.
  Team(int threads, Binding binding);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  int size() const { return size_; }

  /// Calls `body(part)` on thread `part`, and rethrows what any of them threw.
  void run(const std::function<void(int)>& body) const;

  /// Deals `count` items evenly, and calls `body` on each thread with its own.
  void run_shares(Index count, const std::function<void(Range)>& body) const;

  /// False once OpenMP has replaced a thread, which a region of another size can make it do.
  bool keeps_pins() const;

  /// Says so if two threads are now confined to one core, or a thread has lost its pin.
  std::optional<std::string> placement_fault() const;

 private:
  int size_;
  int original_default_size_;
  FloatMode float_mode_;
  CpuList pins_;  ///< Empty if this object pinned nothing.
  CpuList original_affinity_;
};

/// Each thread sets an equal share.
void fill_bytes(const Team& team, Bytes& bytes, unsigned char value);

}  // namespace spbench
