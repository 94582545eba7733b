#include "report/shown_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "data/collection/catalogue.hpp"
#include "results/labels.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// As against "GB/s", "csr/rows" or "feature/tiles".
bool looks_like_path(std::string_view word) {
  if (word.size() < 2 || word.find('/') == std::string_view::npos) return false;
  const std::string extension = std::filesystem::path(word).extension();
  return word.find_first_of("/~.-") == 0 ||
         (extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0);
}

/// Numbers what it hides, so that texts which differed still do.
class Censor {
 public:
  std::string text(std::string_view text, std::string_view host) {
    constexpr std::string_view breaks = " \t\r\n'\"`()[]<>,;:=";
    std::string shown;
    while (!text.empty()) {
      const std::string_view word =
          text.substr(0, std::max<std::size_t>(text.find_first_of(breaks), 1));
      shown += hide_word(word, host);
      text.remove_prefix(word.size());
    }
    return shown;
  }

  std::string flags(const std::string& flags) {
    std::string shown;
    for (const std::string& word : split_words(flags)) {
      const bool names_folder =
          word.size() > 2 && (word.starts_with("-I") || word.starts_with("-L"));
      const std::size_t start = names_folder ? 2 : word.find('=') + 1;
      if (!shown.empty()) shown += ' ';
      shown += names_folder || word.find('/', start) != std::string::npos
                   ? word.substr(0, start) + hide("path", word.substr(start))
                   : word;
    }
    return shown;
  }

 private:
  std::string hide(const std::string& kind, std::string_view secret) {
    auto& numbers = numbers_[kind];
    return fmt::format("[{} {}]", kind, numbers.emplace(secret, numbers.size() + 1).first->second);
  }

  std::string hide_word(std::string_view word, std::string_view host) {
    if (looks_like_path(word)) return hide("path", word);
    const auto first_label = [](std::string_view name) { return name.substr(0, name.find('.')); };
    const std::size_t at = word.find('@');
    const bool names_host = (at > 0 && at < word.size() - 1) ||
                            (!host.empty() && first_label(word) == first_label(host));
    return names_host ? hide("host", word) : std::string(word);
  }

  std::map<std::string, std::map<std::string, std::size_t>> numbers_;
};

/// Release 0.1 has no field for it, but a scaled stand-in has FROSTT's shape and fewer entries.
bool is_synthetic(const Record& record) {
  if (record.synthetic) return *record.synthetic;
  return record.nnz && std::ranges::any_of(catalogue(), [&](const CatalogueEntry& real) {
           return real.model.matmul.empty() && *record.nnz < real.nnz / 10 * 9 &&
                  record.dims == shape_text(real.dims);
         });
}

/// By the name that each tensor has in the records.
class TensorNames {
 public:
  explicit TensorNames(const std::vector<SavedResults>& files) {
    for (const SavedResults& file : files) {
      for (const Record& record : file.records) {
        if (record.fingerprint) loaded_.emplace(record.tensor, record);
      }
    }
  }

  std::string of(const Record& record) const {
    const auto found = loaded_.find(record.tensor);
    const Record& first = found == loaded_.end() ? record : found->second;
    const std::string& name = record.tensor;
    std::string shown = name.substr(name.rfind('/') + 1);
    if (is_synthetic(record.nnz ? record : first) && shown.find("synthetic") == std::string::npos)
      shown += " (synthetic)";
    // The folders told it from another tensor.
    if (name.find('/') != std::string::npos && first.fingerprint)
      shown += fmt::format(" ({:.6})", *first.fingerprint);
    return shown;
  }

 private:
  std::map<std::string, Record> loaded_;
};

void censor_record(Record& record, Censor& censor) {
  if (record.reason) record.reason = censor.text(short_reason(record), record.host);
  if (record.detail) record.detail = censor.text(*record.detail, record.host);
  if (record.compiler) record.compiler = censor.text(*record.compiler, "");
  if (record.compiler_flags) record.compiler_flags = censor.flags(*record.compiler_flags);
  Labels labels = labels_of(record);
  for (auto& [key, value] : labels) value = censor.text(value, record.host);
  record.labels = spell_labels(labels);
}

/// A kernel's label has its caveats, so all its records of one operation must have the same.
void spread_caveats(std::vector<SavedResults>& files) {
  using Kernel = std::pair<std::string, std::string>;
  std::set<Kernel> self_reported;
  std::set<Kernel> unchecked;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (record.timed_by == timed_by_itself) self_reported.emplace(record.variant, record.op);
      if (record.checked == false) unchecked.emplace(record.variant, record.op);
    }
  }
  for (SavedResults& file : files) {
    for (Record& record : file.records) {
      if (self_reported.contains({record.variant, record.op})) record.timed_by = timed_by_itself;
      if (unchecked.contains({record.variant, record.op})) record.checked = false;
    }
  }
}

}  // namespace

std::vector<SavedResults> as_shown(std::vector<SavedResults> files) {
  spread_caveats(files);
  const TensorNames names(files);
  Censor censor;
  for (SavedResults& file : files) {
    for (Record& record : file.records) {
      censor_record(record, censor);
      const std::string tensor = names.of(record);
      if (is_synthetic(record)) record.synthetic = true;
      if (!record.tensor.empty() && record.name.starts_with(record.tensor + '/'))
        record.name.replace(0, record.tensor.size(), tensor);
      record.tensor = tensor;
    }
    if (!file.environment) continue;
    Environment& environment = *file.environment;
    environment.compiler_flags = {censor.flags(join_words(environment.compiler_flags))};
    for (auto& [name, version] : environment.libraries)
      version = censor.text(version, environment.host);
  }
  return files;
}

}  // namespace spbench::report
