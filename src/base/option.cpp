#include "base/option.hpp"

namespace spbench {

bool Option::is_given(const RunOptions& options) const {
  return spell(options) != spell(RunOptions());
}

void Option::validate(const RunOptions& options) const {
  if (is_valid && !is_valid(options)) throw InputError(fmt::format("--{} {}", name, rule));
}

Option Option::naming_cases(std::function<std::string(const RunOptions&)> text) && {
  in_case_name = std::move(text);
  if (!in_case_name) {
    in_case_name = [words = spell](const RunOptions& options) {
      return fmt::format("{}", fmt::join(words(options), ","));
    };
  }
  return std::move(*this);
}

Option Option::requiring(bool (*condition)(const RunOptions&), std::string message) && {
  is_valid = condition;
  rule = std::move(message);
  return std::move(*this);
}

Option Option::suggesting(Words values) && {
  suggestions = std::move(values);
  return std::move(*this);
}

Option Option::excluding(std::string other) && {
  excludes = std::move(other);
  return std::move(*this);
}

Option Option::naming_input_file() && {
  names_input_file = true;
  return std::move(*this);
}

Option Option::parsed_by(void (*parse)(RunOptions&, const std::string&)) && {
  set = parse;
  return std::move(*this);
}

}  // namespace spbench
