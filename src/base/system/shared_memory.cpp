#include "base/system/shared_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>
#include <stdexcept>

#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench::memory {
namespace {

struct SharedFile {
  int descriptor;
  std::size_t bytes;
  Index serial;
};

struct SharedFiles {
  std::atomic<Index> made = 0;
  std::mutex lock;
  std::map<std::uintptr_t, SharedFile> by_address;
};

/// It is never destroyed, since a static buffer may be released later.
SharedFiles& shared_files() {
  static auto* const files = new SharedFiles;
  return *files;
}

}  // namespace

int& Sharing::depth() {
  static thread_local int count = 0;
  return count;
}

void share_mapping(void* address, std::size_t bytes) {
  const int file = memfd_create("spbench", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 ||
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
    const std::string cause = system_error_text();
    if (file >= 0) close(file);
    munmap(address, bytes);
    throw ResourceError("cannot share an array with another process: " + cause);
  }
  SharedFiles& files = shared_files();
  const std::scoped_lock held(files.lock);
  files.by_address[reinterpret_cast<std::uintptr_t>(address)] = {file, bytes, ++files.made};
}

bool release_if_shared(void* address) noexcept {
  SharedFiles& files = shared_files();
  if (files.made == 0) return false;
  const std::scoped_lock held(files.lock);
  const auto found = files.by_address.extract(reinterpret_cast<std::uintptr_t>(address));
  if (found.empty()) return false;
  munmap(address, found.mapped().bytes);
  close(found.mapped().descriptor);
  return true;
}

SharedPlace shared_place_of(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  SharedFiles& files = shared_files();
  const std::scoped_lock held(files.lock);
  for (const auto& [start, file] : files.by_address) {
    if (number >= start && number - start < file.bytes)
      return {fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor), file.serial,
              number - start};
  }
  throw std::logic_error("an array was allocated before its kernel began to share memory");
}

}  // namespace spbench::memory
