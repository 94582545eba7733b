// A long call of the library can be stopped from another thread. Its loops look for that here.
#pragma once

#include <exception>
#include <stop_token>

namespace spbench {

/// It is no Error, so that no code takes it for a failed case and goes on.
class Interrupted : public std::exception {};

/// Of the work that this thread leads. OpenMP's other threads must be handed a copy.
inline std::stop_token& own_stop_token() {
  static thread_local std::stop_token token;
  return token;
}

inline void stop_if_asked(const std::stop_token& token = own_stop_token()) {
  if (token.stop_requested()) throw Interrupted();
}

}  // namespace spbench
