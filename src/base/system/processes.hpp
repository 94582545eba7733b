#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <type_traits>

#include <optional>
#include "base/fault.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/messenger.hpp"

namespace spbench {

/// The processes of a run: MPI's, or one alone, for which every function here is trivial.
///
/// Every process must call the functions below `together` in the same order. Each first asks
/// whether any process has failed, so a process may throw anywhere inside `together`, and none will
/// hang.
class Processes {
 public:
  static const Processes& alone();
  /// The first call starts MPI, and confines this process to its share of the node's cores and
  /// memory, so it must come before the Topology is read. Throws ResourceError.
  static const Processes& world();

  int size() const { return messenger_ ? messenger_->size : 1; }
  Index parts() const { return static_cast<Index>(size()); }
  Index part() const { return messenger_ ? static_cast<Index>(messenger_->process) : 0; }
  bool is_first() const { return part() == 0; }
  bool outnumber_cores() const { return outnumber_cores_; }
  const std::string& library() const { return messenger_->library; }

  /// If `body` throws on any process, all throw the lowest such process's error. A handler that
  /// lets the run go on must have its whole `try` block in here.
  void together(const std::function<void()>& body) const;

  void wait_for_all() const;

  /// Each process's value, on every process.
  template <class T>
  std::vector<T> gather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(parts(), own);
    wait_for_all();
    if (size() > 1) messenger_->all_gather(&own, sizeof own, all.data());
    return all;
  }
  template <class T>
  T sum(T own) const {
    const std::vector<T> all = gather(own);
    return std::accumulate(all.begin(), all.end(), T{});
  }
  template <class T>
  T max(T own) const {
    return std::ranges::max(gather(own));
  }

  /// Replaces each number by its sum over the processes, which all get the same bits. It is for a
  /// timed loop, and does not ask whether a process has failed.
  void sum_each_unchecked(std::span<double> numbers) const;

  std::vector<std::string> gather_texts(const std::string& own) const;
  /// From the first process.
  void broadcast(std::string& text) const;

  using Messages = std::vector<Buffer<Index>>;
  /// Sends message i to process i, and returns what each has sent to this one.
  Messages exchange(Messages outgoing) const;

  /// The same between buffers, for a timed loop. It does not ask whether a process has failed.
  void exchange_unchecked(const void* sent, const Stretches& sends, void* received,
                          const Stretches& receives, int unit_bytes) const;

 private:
  Processes() = default;
  explicit Processes(std::unique_ptr<Messenger> messenger);

  void divide_node();
  void broadcast_unchecked(std::string& text, int from) const;
  [[noreturn]] void agree_on_failure(const std::optional<Fault>& own) const;

  std::unique_ptr<Messenger> messenger_;
  bool outnumber_cores_ = false;
};

inline const Processes& processes_for(bool uses_mpi) {
  return uses_mpi ? Processes::world() : Processes::alone();
}

/// Lays stretches of these lengths end to end. Throws ResourceError if MPI cannot count that far.
Stretches stretches_of(std::span<const Index> lengths);

}  // namespace spbench
