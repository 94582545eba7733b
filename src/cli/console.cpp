#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "base/system/output_file.hpp"
#include "base/text.hpp"

namespace spbench::cli {
namespace {

enum AnsiColour { red = 31, yellow = 33, cyan = 36 };

constexpr std::string_view erase_line = "\r\033[K";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool takes_escapes(int descriptor) { return is_terminal(descriptor) && variable("TERM") != "dumb"; }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A failure to write here has nowhere to be reported.
void write_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

bool takes_colour(int descriptor) {
  return takes_escapes(descriptor) && variable("NO_COLOR").empty();
}

void print(std::string_view text) { OutputFile("-").write(text); }

Console::Console(bool quiet)
    : quiet_(quiet), shows_progress_(!quiet && takes_escapes(STDERR_FILENO)) {}

Console::~Console() { clear_progress(); }

void Console::on_note(const std::string& text) {
  if (!quiet_) message("note", cyan, text);
}

void Console::on_warning(const std::string& text) {
  if (warnings_.insert(text).second) message("warning", yellow, text);
}

void Console::error(std::string_view text) { message("error", red, text); }

void Console::on_load_progress(const std::string& input, std::uint64_t bytes_read,
                               std::optional<std::uint64_t> total_bytes) {
  draw_bytes((bytes_read == total_bytes ? "flattening " : "loading ") + input, bytes_read,
             total_bytes);
}

void Console::on_download_progress(const std::string& file, std::uint64_t bytes_held,
                                   std::optional<std::uint64_t> total_bytes) {
  draw_bytes("downloading " + file, bytes_held, total_bytes);
}

void Console::draw_bytes(const std::string& doing, std::uint64_t bytes,
                         std::optional<std::uint64_t> total) {
  constexpr double redraw_ms = 100;
  const bool at_end = bytes == total;
  if (!shows_progress_ ||
      (progress_is_drawn_ && !at_end && since_drawn_.elapsed_ms() < redraw_ms)) {
    return;
  }
  std::optional<double> fraction;
  if (total > 0U) fraction = static_cast<double>(bytes) / static_cast<double>(*total);
  draw_progress(fraction, fmt::format("{}, {}", doing, human_bytes(static_cast<double>(bytes))));
}

void Console::on_case_start(const std::string& name, std::size_t done, std::size_t total) {
  if (!shows_progress_) return;
  draw_progress(static_cast<double>(done) / static_cast<double>(total),
                fmt::format("{}/{} {}", done + 1, total, name));
}

void Console::show(std::string_view text) {
  clear_progress();
  write_error(text);
}

void Console::clear_progress() {
  if (progress_is_drawn_) write_error(erase_line);
  progress_is_drawn_ = false;
}

void Console::message(std::string_view label, int colour, std::string_view text) {
  std::string result = takes_colour(STDERR_FILENO)
                           ? fmt::format("\033[{}m{}:\033[0m ", colour, label)
                           : fmt::format("{}: ", label);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) result += printable(line) + '\n';
  show(result);
}

void Console::draw_progress(std::optional<double> fraction, const std::string& text) {
  constexpr int bar_width = 24;
  std::string line = printable(text);
  if (fraction) {
    const auto filled = static_cast<std::size_t>(std::min(*fraction, 1.0) * bar_width);
    line = fmt::format("[{:-<{}}] {}", std::string(filled, '#'), bar_width, line);
  }
  write_error(fmt::format("{}{}", erase_line, line.substr(0, terminal_width() - 1)));
  progress_is_drawn_ = true;
  since_drawn_ = {};
}

}  // namespace spbench::cli
