#include "run/event.hpp"

#include <new>

namespace spbench {

Event Event::of_error(Kind kind, const std::exception& error) {
  Event event{kind, error.what()};
  if (dynamic_cast<const InputError*>(&error) != nullptr) event.cause = Cause::input;
  if (dynamic_cast<const KernelError*>(&error) != nullptr) event.cause = Cause::kernel;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    event.text = "the system ran out of memory";
  return event;
}

void Event::rethrow() const {
  switch (cause) {
    case Cause::input: throw InputError(text);
    case Cause::kernel: throw KernelError(text);
    default: throw ResourceError(text);
  }
}

}  // namespace spbench
