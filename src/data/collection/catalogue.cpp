#include "data/collection/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

template <class T>
T listed(const nlohmann::json& object, const char* key) {
  return object.contains(key) && !object[key].is_null() ? object[key].get<T>() : T{};
}

std::vector<CatalogueEntry> read_catalogue() {
  std::vector<CatalogueEntry> entries;
  const auto document = nlohmann::json::parse(embedded_file("data/frostt.json"));
  for (const auto& tensor : document.at("tensors")) {
    const auto& model = tensor.at("model");
    entries.push_back(
        {listed<std::string>(tensor, "name"),
         listed<std::vector<Index>>(tensor, "dims"),
         listed<Index>(tensor, "nnz"),
         listed<std::string>(tensor, "values"),
         listed<std::string>(tensor, "url"),
         {listed<double>(model, "row_length"), listed<double>(model, "row_tail"),
          listed<std::string>(model, "nnz_of"), listed<std::vector<Index>>(model, "matmul")}});
  }
  return entries;
}

std::string without_dashes(const std::string& name) {
  std::string plain = lowercase(name);
  std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
  return plain;
}

}  // namespace

const std::vector<CatalogueEntry>& catalogue() {
  static const std::vector<CatalogueEntry> entries = read_catalogue();
  return entries;
}

const CatalogueEntry& find_in_catalogue(const std::string& name) {
  const std::string part = without_dashes(name);
  const auto starts_so = [&](const CatalogueEntry& entry) {
    return without_dashes(entry.name).starts_with(part);
  };
  const bool is_start = std::ranges::any_of(catalogue(), starts_so);
  const auto matches = [&](const std::string& full) {
    const std::size_t position = without_dashes(full).find(part);
    return is_start ? position == 0 : position != std::string::npos;
  };
  const CatalogueEntry* found = nullptr;
  std::vector<std::string_view> all;
  std::vector<std::string_view> candidates;
  for (const CatalogueEntry& entry : catalogue()) {
    all.push_back(entry.name);
    const bool yields = !entry.model.nnz_of.empty() && matches(entry.model.nnz_of);
    if (!matches(entry.name) || yields) continue;
    candidates.push_back(entry.name);
    found = &entry;
  }
  if (found == nullptr) {
    throw InputError(
        fmt::format("FROSTT has no tensor {}; it has {}", excerpt(name), fmt::join(all, ", ")));
  }
  if (candidates.size() > 1) {
    throw InputError(fmt::format("{} could be {}", excerpt(name), fmt::join(candidates, " or ")));
  }
  return *found;
}

}  // namespace spbench
