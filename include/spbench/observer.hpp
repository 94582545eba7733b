#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spbench/error.hpp"
#include "spbench/record.hpp"

namespace spbench {

/// The machine and the software that a run's figures belong to.
struct Environment {
  std::string host;
  std::string cpu;
  int cores = 0;                            ///< Physical cores that the process may use.
  std::vector<std::uint64_t> cache_bytes;   ///< One core's view of the data caches, from L1 up.
  std::optional<std::string> compiler;      ///< Of the kernels; empty if none works.
  std::vector<std::string> compiler_flags;  ///< Of the kernels.
  std::map<std::string, std::string> libraries;
  std::string version;
  std::string time;                  ///< ISO 8601, in UTC.
  std::optional<std::string> gpu{};  ///< Empty unless the run asks for one and finds it.
  std::optional<std::string> gpu_driver{};
};

/// The library never prints: all that it has to say arrives here, one call at a time.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_start(const Environment& /*environment*/) {}
  virtual void on_note(const std::string& /*text*/) {}
  virtual void on_warning(const std::string& /*text*/) {}

  /// May come from a worker thread. A pipe has no total.
  virtual void on_load_progress(const std::string& /*input*/, std::uint64_t /*bytes_read*/,
                                std::optional<std::uint64_t> /*total_bytes*/) {}
  virtual void on_download_progress(const std::string& /*file*/, std::uint64_t /*bytes_held*/,
                                    std::optional<std::uint64_t> /*total_bytes*/) {}
  /// One of a batch's earlier records stands. These all come before any new record.
  virtual void on_kept(const Record& /*record*/) {}
  /// The input's remaining cases are left out; the other inputs still run.
  virtual void on_input_error(const Error& /*error*/) {}

  /// `done` of the `total` cases on this matrix have finished.
  virtual void on_case_start(const std::string& /*name*/, std::size_t /*done*/,
                             std::size_t /*total*/) {}
  virtual void on_record(const Record& /*record*/) {}
  /// Every case on one flattening of one input has been recorded.
  virtual void on_matrix_done() {}
};

}  // namespace spbench
