#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace spbench {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// A file's name need not be UTF-8, but JSON must be. An indent of -1 gives one line.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace spbench
