#include "base/fault.hpp"

#include <new>

#include "base/unsupported.hpp"

namespace spbench {

Fault Fault::of(const std::exception& error) {
  Fault fault{Kind::resource, error.what()};
  if (dynamic_cast<const Unsupported*>(&error) != nullptr) fault.kind = Kind::unsupported;
  if (dynamic_cast<const InputError*>(&error) != nullptr) fault.kind = Kind::input;
  if (dynamic_cast<const KernelError*>(&error) != nullptr) fault.kind = Kind::kernel;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    fault.message = "the system ran out of memory";
  return fault;
}

void Fault::raise() const {
  switch (kind) {
    case Kind::unsupported: throw Unsupported(message);
    case Kind::input: throw InputError(message);
    case Kind::kernel: throw KernelError(message);
    default: throw ResourceError(message);
  }
}

}  // namespace spbench
