// The spellings of the enumerations, for the command line, case names and records alike.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spbench/options.hpp"
#include "spbench/record.hpp"

namespace spbench {

template <class Enum>
struct Choice {
  std::string_view name;
  Enum value;
};

template <class Enum>
using Choices = std::vector<Choice<Enum>>;

// The argument only selects the overload.
Choices<Dialect> choices(Dialect tag);  // From data/io/dialects/registry.cpp.
inline Choices<Duplicates> choices(Duplicates /*tag*/) {
  return {{"sum", Duplicates::sum},
          {"first", Duplicates::first},
          {"last", Duplicates::last},
          {"error", Duplicates::error}};
}
inline Choices<Compaction> choices(Compaction /*tag*/) {
  return {{"auto", Compaction::automatic},
          {"always", Compaction::always},
          {"never", Compaction::never}};
}
inline Choices<Values> choices(Values /*tag*/) {
  return {{"file", Values::file},
          {"ones", Values::ones},
          {"random", Values::random},
          {"log1p", Values::log1p}};
}
inline Choices<Broadcast> choices(Broadcast /*tag*/) {
  return {{"none", Broadcast::none}, {"row", Broadcast::row}, {"col", Broadcast::column}};
}
inline Choices<Reorder> choices(Reorder /*tag*/) {
  return {{"none", Reorder::none},
          {"amd", Reorder::amd},
          {"rcm", Reorder::rcm},
          {"degree", Reorder::degree}};
}
inline Choices<Device> choices(Device /*tag*/) {
  return {{"cpu", Device::cpu}, {"cuda", Device::cuda}};
}
inline Choices<Dtype> choices(Dtype /*tag*/) {
  return {{"f64", Dtype::f64}, {"f32", Dtype::f32},   {"i64", Dtype::i64}, {"i32", Dtype::i32},
          {"i16", Dtype::i16}, {"c128", Dtype::c128}, {"c64", Dtype::c64}};
}
inline Choices<Layout> choices(Layout /*tag*/) {
  return {{"row", Layout::row}, {"col", Layout::column}};
}
inline Choices<IndexWidth> choices(IndexWidth /*tag*/) {
  return {{"auto", IndexWidth::automatic}, {"32", IndexWidth::bits32}, {"64", IndexWidth::bits64}};
}
inline Choices<Binding> choices(Binding /*tag*/) {
  return {{"close", Binding::close}, {"spread", Binding::spread}, {"none", Binding::none}};
}
inline Choices<Fill> choices(Fill /*tag*/) {
  return {{"r", Fill::random},
          {"u", Fill::ones},
          {"d", Fill::ramp},
          {"s", Fill::sparse},
          {"h", Fill::hypersparse}};
}
inline Choices<Status> choices(Status /*tag*/) {
  return {{"ok", Status::ok},
          {"skipped", Status::skipped},
          {"wrong", Status::wrong},
          {"failed", Status::failed}};
}

template <class Enum>
std::optional<Enum> find_choice(std::string_view name) {
  for (const auto& choice : choices(Enum{})) {
    if (choice.name == name) return choice.value;
  }
  return std::nullopt;
}

template <class Enum>
std::string_view name_of(Enum value) {
  for (const auto& choice : choices(value)) {
    if (choice.value == value) return choice.name;
  }
  return {};
}

template <class Enum>
std::vector<std::string_view> names_of_choices() {
  std::vector<std::string_view> names;
  for (const auto& choice : choices(Enum{})) names.push_back(choice.name);
  return names;
}

}  // namespace spbench
