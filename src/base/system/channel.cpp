#include "base/system/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace spbench {

// A message follows its length.
bool Channel::send(std::string_view message) const {
  const std::size_t length = message.size();
  std::string whole(reinterpret_cast<const char*>(&length), sizeof length);
  whole += message;
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<std::string> Channel::receive(int wait_ms) {
  std::array<char, 1 << 14> piece{};
  for (;;) {
    if (auto message = take_whole_message()) return message;
    if (is_closed_) return std::nullopt;
    pollfd wanted{socket_.get(), POLLIN, 0};
    if (poll(&wanted, 1, wait_ms) == 0) return std::nullopt;
    const ssize_t count = recv(socket_.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (count > 0) arrived_.append(piece.data(), static_cast<std::size_t>(count));
    is_closed_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  }
}

std::optional<std::string> Channel::take_whole_message() {
  std::size_t length = 0;
  if (arrived_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, arrived_.data(), sizeof length);
  if (arrived_.size() - sizeof length < length) return std::nullopt;
  std::string message = arrived_.substr(sizeof length, length);
  arrived_.erase(0, sizeof length + length);
  return message;
}

void Channel::stop_sending() const { shutdown(socket_.get(), SHUT_WR); }

}  // namespace spbench
