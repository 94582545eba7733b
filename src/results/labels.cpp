#include "results/labels.hpp"

#include <vector>

#include "base/text.hpp"

namespace spbench {

std::optional<std::string> spell_labels(const Labels& labels) {
  if (labels.empty()) return std::nullopt;
  std::vector<std::string> words;
  for (const auto& [key, value] : labels) words.push_back(key + '=' + value);
  return join_words(words);
}

Labels labels_of(const Record& record) {
  Labels labels;
  for (const std::string& word : split_words(record.labels.value_or(""))) {
    if (const std::size_t equals = word.find('='); equals != std::string::npos)
      labels.emplace(word.substr(0, equals), word.substr(equals + 1));
  }
  return labels;
}

}  // namespace spbench
