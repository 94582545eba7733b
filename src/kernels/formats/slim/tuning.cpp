#include "kernels/formats/slim/tuning.hpp"

#include "base/parse.hpp"
#include "base/suggestion.hpp"

namespace spbench::slim {
namespace {

constexpr const char* option = "slim-tune";

void read(const std::string& text, Switch& choice) {
  if (text != "on" && text != "off" && text != "auto")
    throw InputError(not_one_of(text, {"on", "off", "auto"}));
  choice = text == "auto" ? Switch() : text == "on";
}

void read(const std::string& text, double& threshold) {
  threshold = parse_number<double>(text);
  if (!(threshold >= 0 && threshold <= 1e6))
    throw InputError(excerpt(text) + " is not a threshold from 0 to 1000000");
}

std::string spell(Switch choice) {
  if (!choice) return "auto";
  return *choice ? "on" : "off";
}

std::string spell(double threshold) { return fmt::to_string(threshold); }

/// What differs from the default, in the order of the names.
std::string one_spelling(const std::string& text) {
  const auto usual = Tuning().spelt();
  std::vector<std::string> changes;
  for (const auto& [name, value] : Tuning(text).spelt()) {
    if (value != usual.at(name)) changes.push_back(fmt::format("{}:{}", name, value));
  }
  return fmt::format("{}", fmt::join(changes, "+"));
}

}  // namespace

Tuning::Tuning(const std::string& text) {
  if (text == "auto") return;
  if (text.empty()) return;
  for (const std::string& change : split_at(text, '+')) {
    const std::size_t colon = change.find(':');
    if (colon == std::string::npos)
      throw InputError(excerpt(change) + " needs a name and a value, as in bands:off");
    set(change.substr(0, colon), change.substr(colon + 1));
  }
}

Tuning::Tuning(const Problem& problem) : Tuning(problem.parameter(option)) {}

void Tuning::set(const std::string& name, const std::string& value) {
#define SPBENCH_READ(member) \
  if (name == #member) return read(value, member);
#define SPBENCH_READ_THRESHOLD(member, usual) SPBENCH_READ(member)
  SPBENCH_SLIM_TUNING(SPBENCH_READ, SPBENCH_READ_THRESHOLD)
#undef SPBENCH_READ
#undef SPBENCH_READ_THRESHOLD
  if (name != "fibre") {
    std::vector<std::string> names;
    for (const auto& [known, text] : spelt()) names.push_back(known);
    throw InputError(not_one_of(name, {names.begin(), names.end()}));
  }
  fibre.clear();
  if (value == "auto") return;
  for (const std::string& mode : split_at(value, 'x')) fibre.insert(parse_number<int>(mode));
}

std::map<std::string, std::string> Tuning::spelt() const {
#define SPBENCH_SPELL(member) {#member, spell(member)},
#define SPBENCH_SPELL_THRESHOLD(member, usual) SPBENCH_SPELL(member)
  return {SPBENCH_SLIM_TUNING(SPBENCH_SPELL, SPBENCH_SPELL_THRESHOLD){
      "fibre", fibre.empty() ? "auto" : fmt::format("{}", fmt::join(fibre, "x"))}};
#undef SPBENCH_SPELL
#undef SPBENCH_SPELL_THRESHOLD
}

unsigned Tuning::tile_bits(const Problem& problem) const {
  const auto bytes = static_cast<Index>(tile_share * static_cast<double>(problem.cache(2)));
  return static_cast<unsigned>(
      bits_to_hold(std::clamp<Index>(bytes / problem.row_bytes(), 1, 1 << 16)) - 1);
}

Parameter tuning_parameter() {
  return {option,
          "For slim: force or forbid its choices, or change their thresholds, as in "
          "auto,bands:off,panels:on+prefetch:off. Each item is a case [auto]",
          one_spelling};
}

}  // namespace spbench::slim
