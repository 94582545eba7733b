#include "io/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/embedded.hpp"
#include "core/text.hpp"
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
    entries.push_back({listed<std::string>(tensor, "name"),
                       listed<std::vector<Index>>(tensor, "dims"),
                       listed<Index>(tensor, "nnz"),
                       listed<std::string>(tensor, "values"),
                       {listed<double>(model, "row_length"), listed<std::string>(model, "nnz_of"),
                        listed<std::vector<Index>>(model, "matmul")}});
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
  const std::string start = without_dashes(name);
  std::vector<std::string_view> names;
  for (const CatalogueEntry& entry : catalogue()) {
    if (!start.empty() && without_dashes(entry.name).starts_with(start)) return entry;
    names.push_back(entry.name);
  }
  throw InputError(
      fmt::format("FROSTT has no tensor {}; it has {}", excerpt(name), fmt::join(names, ", ")));
}

}  // namespace spbench
