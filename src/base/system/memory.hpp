// The memory budget, and the buffers that draw on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/index.hpp"
#include "spbench/error.hpp"

namespace spbench {

/// A request that the budget refused, before anything was allocated.
class OutOfMemory : public ResourceError {
 public:
  OutOfMemory(std::string_view subject, double needed_bytes);

  /// Counts what was already in use.
  double needed_bytes() const { return needed_bytes_; }

 private:
  double needed_bytes_;
};

namespace memory {

/// Sets the budget to `bytes`, or to what the process may use if that is less.
void set_limit(std::optional<std::uint64_t> bytes);

std::uint64_t in_use();
/// What is left of the budget.
std::uint64_t available();

/// Throws OutOfMemory, naming `subject`, unless `bytes` more would fit.
void require(double bytes, std::string_view subject);

/// Aligned to a cache line, and untouched, so that each page lands by the thread that writes it.
/// Only what `may_be_shared` is affected by a Sharing.
void* allocate(std::size_t bytes, bool may_be_shared = false);
void release(void* address, std::size_t bytes) noexcept;

/// Hands freed small buffers back to the system, which malloc otherwise keeps.
void trim();

/// Does that at once for the whole pages of a buffer that is about to be freed.
void discard(std::span<const std::byte> bytes);

/// Makes the budget count on only this share of the free memory.
void divide_among(int processes);

/// Raises the budget for its life, by bytes that will be freed as fast as new ones are touched.
class Loan {
 public:
  explicit Loan(std::uint64_t bytes);
  ~Loan();
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
};

}  // namespace memory

template <class T>
struct BudgetAllocator {
  using value_type = T;

  BudgetAllocator() = default;
  template <class U>
  explicit BudgetAllocator(const BudgetAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(memory::allocate(count * sizeof(T), std::is_same_v<T, std::byte>));
  }
  void deallocate(T* address, std::size_t count) { memory::release(address, count * sizeof(T)); }

  /// Leaves numbers uninitialised, where std::allocator would zero them.
  template <class U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }

  bool operator==(const BudgetAllocator&) const = default;
};

/// Holds anything that grows with the input. New elements are uninitialised.
template <class T>
using Buffer = std::vector<T, BudgetAllocator<T>>;

}  // namespace spbench

// The linker keeps any one copy of a template's function, and one from a lightly optimised file
// would slow every loop over a tensor. So these are compiled in memory.cpp alone.
extern template class std::vector<spbench::Index, spbench::BudgetAllocator<spbench::Index>>;
extern template class std::vector<double, spbench::BudgetAllocator<double>>;
extern template class std::vector<char, spbench::BudgetAllocator<char>>;
extern template class std::vector<std::byte, spbench::BudgetAllocator<std::byte>>;

namespace spbench {

/// A buffer whose element type is chosen at run time.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::size_t size) : storage_(size) {}

  std::size_t size() const { return storage_.size(); }
  std::span<const std::byte> span() const { return storage_; }

  template <class T = void>
  T* as() {
    return static_cast<T*>(static_cast<void*>(storage_.data()));
  }
  template <class T = void>
  const T* as() const {
    return static_cast<const T*>(static_cast<const void*>(storage_.data()));
  }

 private:
  Buffer<std::byte> storage_;
};

}  // namespace spbench
