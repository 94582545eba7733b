#include "data/collection/download.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <exception>
#include <filesystem>
#include <memory>
#include <thread>
#include <utility>

#include "base/text.hpp"

namespace spbench {
namespace {

constexpr int most_fruitless_tries = 5;
constexpr std::chrono::milliseconds first_pause{250};
constexpr long patience_seconds = 60;

/// One request for what the part file lacks.
class Transfer {
 public:
  Transfer(const std::string& url, const PartFile& part, Observer& observer)
      : part_(part),
        observer_(observer),
        name_(std::filesystem::path(url).filename()),
        held_(part.size()) {
    if (!curl_) throw ResourceError("libcurl could not start");
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "spbench");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_CONNECTTIMEOUT, patience_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, patience_seconds);
    set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(held_));
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_WRITEFUNCTION, receive);
    set(CURLOPT_WRITEDATA, this);
  }

  CURLcode perform() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (message_[0] == 0)
      fmt::format_to_n(message_.data(), message_.size() - 1, "{}", curl_easy_strerror(code));
    return code;
  }

  const char* message() const { return message_.data(); }

  long status() const {
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  /// No exception may pass through libcurl.
  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.append({bytes, count});
      return count;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  void append(std::string_view bytes) {
    if (!std::exchange(has_begun_, true)) require_room();
    held_ += bytes.size();
    if (!write_all(part_.file.get(), bytes)) throw ResourceError(cannot_write(part_.path));
    observer_.on_download_progress(name_, held_, total_);
  }

  void require_room() {
    curl_off_t coming = -1;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &coming);
    if (coming < 0) return;
    total_ = held_ + static_cast<Index>(coming);
    std::error_code unknown;
    const auto free_bytes = std::filesystem::space(part_.path, unknown).available;
    if (static_cast<Index>(coming) <= free_bytes) return;
    throw ResourceError(fmt::format(
        "{} needs {}, but the disk has {} free; SPBENCH_DATA picks another folder", name_,
        human_bytes(static_cast<double>(coming)), human_bytes(static_cast<double>(free_bytes))));
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
  const PartFile& part_;
  Observer& observer_;
  std::string name_;
  Index held_;
  std::optional<Index> total_;
  bool has_begun_ = false;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::exception_ptr failure_;
};

bool may_pass(CURLcode code, long status) {
  if (code == CURLE_HTTP_RETURNED_ERROR) return status == 408 || status == 429 || status >= 500;
  constexpr std::array passing{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                               CURLE_COULDNT_CONNECT,      CURLE_OPERATION_TIMEDOUT,
                               CURLE_PARTIAL_FILE,         CURLE_GOT_NOTHING,
                               CURLE_SEND_ERROR,           CURLE_RECV_ERROR,
                               CURLE_SSL_CONNECT_ERROR,    CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
  return std::ranges::count(passing, code) > 0;
}

}  // namespace

Index PartFile::size() const {
  struct stat status {};
  fstat(file.get(), &status);
  return static_cast<Index>(status.st_size);
}

void PartFile::clear() const {
  if (ftruncate(file.get(), 0) != 0) throw ResourceError(cannot_write(path));
}

void download(const std::string& url, const PartFile& part, Observer& observer) {
  Index most_held = part.size();
  for (int fruitless = 0;;) {
    Transfer transfer(url, part, observer);
    const CURLcode code = transfer.perform();
    // A range that starts at the end has nothing to add.
    if (code == CURLE_OK || (transfer.status() == 416 && part.size() > 0)) return;
    if ((code == CURLE_RANGE_ERROR || code == CURLE_BAD_DOWNLOAD_RESUME) && part.size() > 0) {
      observer.on_note(
          url + ": the server cannot resume a download, so it starts again from the beginning");
      part.clear();
      continue;
    }
    if (transfer.status() == 404 || code == CURLE_FILE_COULDNT_READ_FILE)
      throw NotOnServer(fmt::format("{}: {}", url, transfer.message()));
    fruitless = part.size() > most_held ? 0 : fruitless + 1;
    most_held = std::max(most_held, part.size());
    if (!may_pass(code, transfer.status()) || fruitless == most_fruitless_tries) {
      throw ResourceError(
          fmt::format("{}: {}{}", url, transfer.message(),
                      part.size() > 0 ? "; the next try resumes the download from here" : ""));
    }
    observer.on_note(fmt::format("{}: {}; trying again", url, transfer.message()));
    std::this_thread::sleep_for(first_pause * (1 << fruitless));
  }
}

}  // namespace spbench
