#include "results/emitter.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "results/forms.hpp"

namespace spbench {

const std::vector<EmitForm>& emit_forms() {
  static const std::vector<EmitForm> forms{
      {.name = "table", .extensions = {".txt"}, .make = make_table_emitter, .can_explain = true},
      {"csv", {".csv"}, make_csv_emitter, true},
      {"json", {".json"}, make_json_emitter, true},
      {"jsonl", {".jsonl", ".ndjson"}, make_json_lines_emitter, true},
      {.name = "markdown",
       .extensions = {".md", ".markdown"},
       .make = make_markdown_emitter,
       .can_explain = true},
      {"varmatmul", {}, make_varmatmul_emitter, false, false},
      {"gbench", {}, make_gbench_emitter, false, false},
      {"bencher", {}, make_bencher_emitter, false, false},
      {"gh-action", {}, make_gh_action_emitter, false, false},
  };
  return forms;
}

const EmitForm* find_emit_form(std::string_view name) {
  const auto found = std::ranges::find(emit_forms(), name, &EmitForm::name);
  return found == emit_forms().end() ? nullptr : &*found;
}

const EmitForm* emit_form_for_file(const std::string& path) {
  const std::string extension = lowercase(std::filesystem::path(path).extension().string());
  for (const EmitForm& form : emit_forms()) {
    if (std::ranges::count(form.extensions, extension) > 0) return &form;
  }
  return nullptr;
}

}  // namespace spbench
