#include "support/http_server.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

namespace spbench::test {

HttpServer::HttpServer(Answer answer)
    : answer_(std::move(answer)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] {
    for (;;) {
      const Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (connection.get() < 0) return;
      serve(connection);
    }
  });
}

HttpServer::~HttpServer() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

void HttpServer::serve(const Descriptor& connection) {
  std::string head;
  for (char c = 0; !head.ends_with("\r\n\r\n") && ::read(connection.get(), &c, 1) == 1;) head += c;
  const std::size_t target = head.find(' ') + 1;
  const std::size_t range = head.find("Range: bytes=");
  const Request request{
      requests_.size(), head.substr(target, head.find(' ', target) - target),
      range == std::string::npos ? 0 : std::stoul(head.substr(head.find('=', range) + 1))};
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
  }
  const std::string response = answer_(request);
  send(connection.get(), response.data(), response.size(), MSG_NOSIGNAL);
}

std::string HttpServer::log() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const Request& request : requests_)
    text += fmt::format("{}@{} ", request.target, request.range_start);
  return text;
}

std::string http_response(int status, const std::string& body, const std::string& headers) {
  return fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}",
                     status, body.size(), headers, body);
}

std::string http_file(const std::string& file, std::size_t range_start) {
  if (range_start == 0) return http_response(200, file);
  if (range_start >= file.size()) return http_response(416);
  return http_response(
      206, file.substr(range_start),
      fmt::format("Content-Range: bytes {}-{}/{}\r\n", range_start, file.size() - 1, file.size()));
}

}  // namespace spbench::test
