#pragma once

#include <string>

#include "base/index.hpp"
#include "base/system/descriptor.hpp"
#include "spbench/error.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// A file that is open for appending, and holds the start of a download.
struct PartFile {
  const Descriptor& file;
  std::string path;

  Index size() const;
  void clear() const;
};

/// The server has no file at the address.
class NotOnServer : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// Appends the rest of what `url` serves, and tries again after a passing fault. libcurl takes the
/// proxy from the environment. Throws ResourceError.
void download(const std::string& url, const PartFile& part, Observer& observer);

}  // namespace spbench
