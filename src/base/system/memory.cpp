#include "base/system/memory.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/system/shared_memory.hpp"
#include "base/system/system_memory.hpp"
#include "base/text.hpp"

namespace spbench {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::align_val_t cache_line{64};

std::atomic<std::uint64_t> used_bytes{0};
std::atomic<std::uint64_t> limit_bytes{INT64_MAX};
std::atomic<std::uint64_t> lent_bytes{0};
std::atomic<bool> limit_is_users{false};
std::atomic<std::uint64_t> sharers{1};
std::atomic<std::uint64_t> freed_since_trim{0};

bool is_large(std::size_t bytes) { return bytes >= huge_page_bytes; }

/// Whole huge pages, so that the last part of an array is as fast as the rest.
std::size_t mapped_size(std::size_t bytes) {
  return (bytes + huge_page_bytes - 1) & ~(huge_page_bytes - 1);
}

void* map_huge_pages(std::size_t bytes) {
  const std::size_t size = mapped_size(bytes);
  void* mapping = mmap(nullptr, size + huge_page_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_bytes;
  std::byte* start = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(start + size, huge_page_bytes - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void* obtain(std::size_t bytes, bool is_shared) {
  if (is_large(bytes) || is_shared) {
    void* address = map_huge_pages(bytes);
    if (is_shared && address != nullptr) memory::share_mapping(address, mapped_size(bytes));
    return address;
  }
  return ::operator new(bytes, cache_line, std::nothrow);
}

}  // namespace

OutOfMemory::OutOfMemory(std::string_view subject, double needed_bytes)
    : ResourceError(fmt::format("{} needs {} of memory, but {} {}", subject,
                                human_bytes(needed_bytes),
                                limit_is_users ? "--memory-limit is" : "this process may use",
                                human_bytes(static_cast<double>(limit_bytes)))),
      needed_bytes_(needed_bytes) {}

namespace memory {

void set_limit(std::optional<std::uint64_t> bytes) {
  const std::uint64_t possible = used_bytes + available_memory() / sharers;
  limit_is_users = bytes && *bytes <= possible;
  limit_bytes = std::min(possible, bytes.value_or(possible));
}

std::uint64_t in_use() { return used_bytes; }

std::uint64_t available() { return limit_bytes - std::min<std::uint64_t>(used_bytes, limit_bytes); }

void require(double bytes, std::string_view subject) {
  const double needed = static_cast<double>(used_bytes) + bytes;
  if (!std::islessequal(needed, static_cast<double>(limit_bytes + lent_bytes)))
    throw OutOfMemory(subject, needed);
}

void* allocate(std::size_t bytes, bool may_be_shared) {
  const std::uint64_t needed = used_bytes += bytes;
  if (needed > limit_bytes + lent_bytes) {
    used_bytes -= bytes;
    throw OutOfMemory("the next step", static_cast<double>(needed));
  }
  void* address = nullptr;
  try {
    address = obtain(bytes, may_be_shared && Sharing::is_on());
  } catch (const ResourceError&) {
    used_bytes -= bytes;
    throw;
  }
  if (address == nullptr) {
    used_bytes -= bytes;
    // The budget was too hopeful, and what is in use now is the true limit.
    limit_bytes = used_bytes.load();
    limit_is_users = false;
    throw OutOfMemory("the next step", static_cast<double>(needed));
  }
  return address;
}

void release(void* address, std::size_t bytes) noexcept {
  used_bytes -= bytes;
  if (release_if_shared(address)) return;
  if (is_large(bytes)) {
    munmap(address, mapped_size(bytes));
  } else {
    ::operator delete(address, cache_line);
    // malloc may keep all of this resident, in holes between small buffers that live on.
    if ((freed_since_trim += bytes) >
        std::max({available(), limit_bytes / 8, std::uint64_t{huge_page_bytes}}))
      trim();
  }
}

void trim() {
  freed_since_trim = 0;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void discard(std::span<const std::byte> bytes) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(bytes.data()) % page;
  if (bytes.size() < lead + page) return;
  madvise(const_cast<std::byte*>(bytes.data()) + lead, (bytes.size() - lead) / page * page,
          MADV_DONTNEED);
}

void divide_among(int processes) { sharers = static_cast<std::uint64_t>(processes); }

Loan::Loan(std::uint64_t bytes) { lent_bytes = bytes; }
Loan::~Loan() { lent_bytes = 0; }

}  // namespace memory
}  // namespace spbench

template class std::vector<spbench::Index, spbench::BudgetAllocator<spbench::Index>>;
template class std::vector<double, spbench::BudgetAllocator<double>>;
template class std::vector<char, spbench::BudgetAllocator<char>>;
template class std::vector<std::byte, spbench::BudgetAllocator<std::byte>>;
