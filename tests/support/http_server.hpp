#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/system/descriptor.hpp"

namespace spbench::test {

/// Answers one request at a time on a free port of the loopback address, and then hangs up.
class HttpServer {
 public:
  struct Request {
    std::size_t number;  ///< From 0.
    std::string target;
    std::size_t range_start;
  };
  /// Gives the bytes to send, headers and all.
  using Answer = std::function<std::string(const Request&)>;

  explicit HttpServer(Answer answer);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  const std::string& url() const { return url_; }
  /// As in "/a@0 /a@100 ".
  std::string log() const;

 private:
  void serve(const Descriptor& connection);

  Answer answer_;
  Descriptor listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

std::string http_response(int status, const std::string& body = "",
                          const std::string& headers = "");

/// As a server that honours ranges would give it.
std::string http_file(const std::string& file, std::size_t range_start);

}  // namespace spbench::test
