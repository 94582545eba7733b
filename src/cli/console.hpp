#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/stopwatch.hpp"
#include "base/wrapping.hpp"
#include "spbench/observer.hpp"

namespace spbench::cli {

bool is_terminal(int descriptor);

/// A terminal has colour, unless NO_COLOR is set. The width is COLUMNS, or else a terminal's own.
TextStyle style_of(int descriptor);

/// To standard output. Throws ResourceError if it cannot.
void print(std::string_view text);

/// Everything that goes to standard error: messages, and on a terminal a progress bar.
class Console : public Observer {
 public:
  /// `quiet` drops the notes and the progress; warnings and errors stay.
  explicit Console(bool quiet);
  ~Console() override;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void on_note(const std::string& text) override;
  void on_warning(const std::string& text) override;
  void on_load_progress(const std::string& input, std::uint64_t bytes_read,
                        std::optional<std::uint64_t> total_bytes) override;
  void on_download_progress(const std::string& file, std::uint64_t bytes_held,
                            std::optional<std::uint64_t> total_bytes) override;
  void on_case_start(const std::string& name, std::size_t done, std::size_t total) override;

  void error(std::string_view text);
  /// As it is, without a label.
  void show(std::string_view text);
  void clear_progress();

 private:
  void message(std::string_view label, int colour, std::string_view text);
  void draw_bytes(const std::string& doing, std::uint64_t bytes,
                  std::optional<std::uint64_t> total);
  void draw_progress(std::optional<double> fraction, const std::string& text);

  std::set<std::string> warnings_;  ///< Each is shown once.
  bool quiet_;
  bool shows_progress_;
  bool progress_is_drawn_ = false;
  Stopwatch since_drawn_;
};

}  // namespace spbench::cli
