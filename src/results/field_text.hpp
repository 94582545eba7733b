// One field of a record as text, without any quoting. An empty field gives an empty text.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>

#include "base/choices.hpp"
#include "spbench/record.hpp"

namespace spbench {

inline std::string field_text(Status status) { return std::string(name_of(status)); }

template <class T>
std::string field_text(const T& value) {
  return fmt::format("{}", value);
}

template <class T>
std::string field_text(const std::optional<T>& value) {
  return value ? field_text(*value) : "";
}

}  // namespace spbench
