// What the code that runs cases tells the code that keeps their records. The two may be in
// different processes.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/fault.hpp"
#include "base/index.hpp"
#include "spbench/observer.hpp"

namespace spbench {

struct Event {
  enum class Kind {
    note,
    warning,
    load_progress,      ///< `count` of `total` bytes of the input `text`.
    download_progress,  ///< The same for a file.
    case_progress,      ///< `count` of `total` cases are over, and the case `text` is next.
    loaded,             ///< The input has the order `count`.
    matrix_start,       ///< `records` are those still owed on this matrix, unmeasured.
    case_start,         ///< One round of a case starts. `records` are its own and its steps'.
    case_end,           ///< `records` are the same, completed.
    matrix_end,
    input_error,  ///< The input's remaining cases cannot run.
    // Only a worker process sends these two.
    idle,  ///< It waits for its next job.
    fatal_error,
  };

  Kind kind = Kind::note;
  std::string text{};
  Index count = 0;
  std::optional<Index> total{};
  std::vector<Record> records{};
  Fault fault{};  ///< Of an error.

  /// These come often, and the worker process does not wait for an answer to them.
  bool is_byte_progress() const {
    return kind == Kind::load_progress || kind == Kind::download_progress;
  }

  static Event of_error(Kind kind, const std::exception& error) {
    return {.kind = kind, .fault = Fault::of(error)};
  }
};

using Report = std::function<void(const Event&)>;

/// Turns what loading and measuring tell an observer into events.
class EventObserver : public Observer {
 public:
  explicit EventObserver(Report report) : report_(std::move(report)) {}

  void send(const Event& event) const { report_(event); }

  void on_note(const std::string& text) override { send({Event::Kind::note, text}); }
  void on_warning(const std::string& text) override { send({Event::Kind::warning, text}); }
  void on_load_progress(const std::string& input, std::uint64_t bytes_read,
                        std::optional<std::uint64_t> total_bytes) override {
    send({Event::Kind::load_progress, input, bytes_read, total_bytes});
  }
  void on_download_progress(const std::string& file, std::uint64_t bytes_held,
                            std::optional<std::uint64_t> total_bytes) override {
    send({Event::Kind::download_progress, file, bytes_held, total_bytes});
  }

 private:
  Report report_;
};

}  // namespace spbench
