#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/system/descriptor.hpp"

namespace spbench {

/// Whole messages in both directions, over one end of a socket pair.
class Channel {
 public:
  /// Takes the descriptor over.
  explicit Channel(int descriptor) : socket_(descriptor) {}

  /// Returns false if the other end has gone.
  bool send(std::string_view message) const;

  /// Waits that long at most for more bytes, and -1 waits for ever. Empty if no whole message has
  /// arrived by then, or none can any more.
  std::optional<std::string> receive(int wait_ms = -1);
  bool is_closed() const { return is_closed_; }

  /// Lets the other end find that no more will come.
  void stop_sending() const;

 private:
  std::optional<std::string> take_whole_message();

  Descriptor socket_;
  std::string arrived_;
  bool is_closed_ = false;
};

}  // namespace spbench
