// How the libraries' arrays are allocated, and the sparse results that race theirs.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace spbench::modules {

/// As malloc, but a large block asks for huge pages, as spbench's own arrays do.
inline void* allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < huge_page) return std::malloc(std::max<std::size_t>(bytes, 1));
  const std::size_t size = (bytes + huge_page - 1) / huge_page * huge_page;
  void* block = std::aligned_alloc(huge_page, size);
  if (block != nullptr) madvise(block, size, MADV_HUGEPAGE);
  return block;
}

struct Free {
  void operator()(void* block) const { std::free(block); }
};

}  // namespace spbench::modules
