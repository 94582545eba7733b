#include "base/wording.hpp"

#include <fmt/format.h>

namespace spbench {

Caller& own_caller() {
  static thread_local Caller caller = Caller::command_line;
  return caller;
}

std::string option_name(std::string_view flag) {
  if (own_caller() == Caller::command_line) return fmt::format("--{}", flag);
  if (flag == "dims" && own_caller() == Caller::python) return "shape";
  if (flag == "compact" && own_caller() == Caller::cpp) return "compaction";
  if (flag == "cxxflags") return "compiler.flags";
  return std::string(flag);
}

std::string option_text(std::string_view flag, std::string_view value) {
  const std::string name = option_name(flag);
  if (own_caller() == Caller::command_line) return fmt::format("{} {}", name, value);
  if (own_caller() == Caller::cpp) return fmt::format("{} = {}", name, value);
  const bool is_number = value.find_first_not_of("0123456789") == std::string_view::npos;
  return fmt::format("{0}={1}{2}{1}", name, is_number ? "" : "\"", value);
}

std::string for_command_line(std::string advice) {
  return own_caller() == Caller::command_line ? std::move(advice) : "";
}

std::size_t mode_label(std::size_t mode) {
  return own_caller() == Caller::command_line ? mode + 1 : mode;
}

}  // namespace spbench
