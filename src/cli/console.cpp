#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "base/parse.hpp"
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

std::size_t width_of(int descriptor) {
  constexpr std::size_t narrowest = 20;
  std::size_t width = try_number<std::size_t>(std::string(variable("COLUMNS"))).value_or(0);
  winsize size{};
  if (width == 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  return width == 0 ? unlimited_width : std::clamp(width, narrowest, unlimited_width);
}

/// A failure to write here has nowhere to be reported.
void write_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

TextStyle style_of(int descriptor) {
  return {takes_escapes(descriptor) && variable("NO_COLOR").empty(), width_of(descriptor)};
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
  std::string result = fmt::format("{}: ", label);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) result += printable(line) + '\n';
  const TextStyle style = style_of(STDERR_FILENO);
  result = fit_lines(result, style.width);
  if (style.has_colour)
    result.replace(0, label.size() + 1, fmt::format("\033[{}m{}:\033[0m", colour, label));
  show(result);
}

void Console::draw_progress(std::optional<double> fraction, const std::string& text) {
  constexpr int bar_width = 24;
  std::string line = printable(text);
  if (fraction) {
    const auto filled = static_cast<std::size_t>(std::min(*fraction, 1.0) * bar_width);
    line = fmt::format("[{:-<{}}] {}", std::string(filled, '#'), bar_width, line);
  }
  const std::size_t width = width_of(STDERR_FILENO);
  write_error(
      fmt::format("{}{}", erase_line, line.substr(0, (width == unlimited_width ? 80 : width) - 1)));
  progress_is_drawn_ = true;
  since_drawn_ = {};
}

}  // namespace spbench::cli
