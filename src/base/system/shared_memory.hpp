// Buffers that another process can map, so that a kernel in Python needs no copy of them.
#pragma once

#include <string>

#include "base/index.hpp"

namespace spbench::memory {

/// While one lives, each `Bytes` that its thread allocates lies in a file of its own in memory.
class Sharing {
 public:
  Sharing() { ++depth(); }
  ~Sharing() { --depth(); }
  Sharing(const Sharing&) = delete;
  Sharing& operator=(const Sharing&) = delete;

  static bool is_on() { return depth() > 0; }

 private:
  static int& depth();
};

struct SharedPlace {
  std::string file;  ///< A path that another process of this user can open.
  Index serial;      ///< No other buffer has had it, although one may have had the path.
  Index offset;
};

/// Throws std::logic_error unless the address lies in a shared buffer.
SharedPlace shared_place_of(const void* address);

// For the allocator.

/// Replaces a fresh mapping by a shared one. Throws ResourceError.
void share_mapping(void* address, std::size_t bytes);
/// Unmaps it and returns true, if it is shared.
bool release_if_shared(void* address) noexcept;

}  // namespace spbench::memory
