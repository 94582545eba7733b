#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/system/descriptor.hpp"

namespace spbench {

/// Opens a file for appending, making it if need be, and locks it for as long as it is open. The
/// holder may rename or remove it. `on_busy` is called before waiting for another process, and may
/// throw. Throws ResourceError.
std::unique_ptr<Descriptor> open_locked(const std::string& path,
                                        const std::function<void()>& on_busy);

/// True of "-", a pipe and a device.
bool is_stream_path(const std::string& output);

/// While it lives, no other process can claim the same output file.
class OutputClaim {
 public:
  /// Throws InputError if another has it.
  explicit OutputClaim(const std::string& output);
  ~OutputClaim();
  OutputClaim(const OutputClaim&) = delete;
  OutputClaim& operator=(const OutputClaim&) = delete;

 private:
  std::string path_;
  std::unique_ptr<Descriptor> lock_;
};

}  // namespace spbench
