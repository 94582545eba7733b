#include "report/renames.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

std::string find_renamed(const std::string& word, const std::vector<Record>& records) {
  std::vector<std::string_view> variants;
  for (const Record& record : records) {
    if (!contains(variants, record.variant)) variants.push_back(record.variant);
  }
  std::string variant = variant_in(records, word);
  if (!contains(variants, variant)) throw InputError("--rename: " + not_one_of(word, variants));
  return variant;
}

}  // namespace

std::string variant_in(const std::vector<Record>& records, const std::string& word) {
  const std::string meant = variant_meant(word, records);
  const auto found =
      std::ranges::find_if(records, [&](const Record& record) { return is_named(record, meant); });
  return found == records.end() ? meant : found->variant;
}

Renames::Renames(const std::vector<std::string>& items, std::vector<SavedResults>& files) {
  if (items.empty()) return;
  const std::vector<Record> records = records_of(files);
  for (const std::string& item : items) {
    const std::size_t sign = item.find('=');
    if (sign == std::string::npos || sign + 1 == item.size())
      throw InputError(fmt::format("--rename: {} is not of the form mine=Ours", excerpt(item)));
    texts_[find_renamed(item.substr(0, sign), records)] = item.substr(sign + 1);
  }
  std::map<std::string, std::string> variants_by_text;
  for (const Record& record : records) {
    const auto& [text, first] = *variants_by_text.emplace(of(record.variant), record.variant).first;
    if (first != record.variant)
      throw InputError(fmt::format("--rename: {} and {} would both be called {}", first,
                                   record.variant, excerpt(text)));
  }
  for (SavedResults& file : files) {
    for (Record& record : file.records) {
      if (!texts_.contains(record.variant)) continue;
      const std::string part = fmt::format("/{}/{}/", record.format, record.variant);
      if (is_own_kernel(record)) own_texts_.insert(of(record.variant));
      record.format = record.variant = of(record.variant);
      if (const std::size_t at = record.name.rfind(part); at != std::string::npos)
        record.name.replace(at, part.size(), '/' + record.variant + '/');
    }
  }
}

bool Renames::is_own(const Record& record) const {
  return is_own_kernel(record) || own_texts_.contains(record.variant);
}

std::string Renames::of(const std::string& variant) const {
  const auto found = texts_.find(variant);
  return found == texts_.end() ? variant : found->second;
}

}  // namespace spbench::report
