#include "results/saved_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <sstream>
#include <utility>

#include "base/nesting.hpp"
#include "base/system/descriptor.hpp"
#include "base/text.hpp"
#include "data/io/table/table_rows.hpp"
#include "data/io/text/fields.hpp"
#include "results/emitter.hpp"
#include "results/forms.hpp"
#include "results/google_benchmark.hpp"
#include "results/name_fields.hpp"
#include "results/record_reader.hpp"

namespace spbench {
namespace {

constexpr const char* readable_forms = "run's CSV, JSON or JSON Lines";

template <class Read>
void add_record(SavedResults& saved, std::string_view unit, std::size_t number, Read read) {
  try {
    saved.records.push_back(read());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", unit, number, error.what()));
  }
}

const std::vector<std::string>& field_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    const Record blank;
    for_each_field(blank,
                   [&](const char* field, const auto& /*value*/) { all.emplace_back(field); });
    return all;
  }();
  return names;
}

bool is_known_field(const std::string& name) {
  static const std::set<std::string> known(field_names().begin(), field_names().end());
  return known.contains(name) || name == "samples_ms" || name == "history";
}

void note_field(const std::string& name, SavedResults& saved) {
  if (!is_known_field(name)) saved.unknown_fields.insert(name);
}

/// R and pandas may add columns of row numbers in front.
bool names_row_numbers(const std::string& name) {
  return name.empty() || name == "x" || name.starts_with("unnamed: ");
}

/// Users may drop columns and add their own. But an unknown column that stands in the place of a
/// missing one has been renamed, and its figures would be lost without a word.
void refuse_renamed_column(std::span<const std::string> header) {
  while (!header.empty() && names_row_numbers(header.front())) header = header.subspan(1);
  const std::vector<std::string>& fields = field_names();
  bool precedes_a_match = false;
  for (std::size_t i = std::min(header.size(), fields.size()); i-- > 0;) {
    if (precedes_a_match && !is_known_field(header[i]) &&
        std::ranges::count(header, fields[i]) == 0) {
      throw InputError(
          fmt::format("the column {} is missing, and {} stands in its place; rename it back",
                      fields[i], excerpt(header[i])));
    }
    precedes_a_match = precedes_a_match || header[i] == fields[i];
  }
}

Record read_object(const Json& object, SavedResults& saved) {
  for (const auto& item : object.items()) note_field(item.key(), saved);
  return record_from_json(object);
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

using Cells = std::vector<std::string>;

Cells as_headings(Cells cells) {
  for (std::string& cell : cells) cell = lowercase(trim_line(cell));
  return cells;
}

/// By their lines. A killed run may have left the last one inside a quoted cell.
std::map<Index, Cells> read_rows(std::string_view text, SavedResults& saved) {
  // No field's name holds one of these, and a spreadsheet may save with any.
  const std::size_t first_separator = text.find_first_of(",;\t");
  const char separator = first_separator == std::string_view::npos ? ',' : text[first_separator];
  std::map<Index, Cells> rows;
  const auto keep = [&](const TableRow& row) {
    if (!std::ranges::all_of(row.cells, is_blank))
      rows[row.line].assign(row.cells.begin(), row.cells.end());
    return true;
  };
  MemorySource source(text);
  try {
    for_each_table_row(source, separator, keep, text.size());
  } catch (const UnclosedQuote&) {
    saved.is_torn = true;
  } catch (const BadInput& fault) {
    // If even the first row is no CSV, the file is something else.
    if (!rows.empty()) throw InputError(fmt::format("line {}: {}", fault.line(), fault.what()));
  }
  return rows;
}

/// True if the row lacks cells, or if its last cell is all that is wrong with it, as "1.5e-" is.
bool is_cut_short(const Cells& header, const Cells& cells) {
  const auto is_sound = [&](const Cells& row) {
    try {
      record_from_csv(header, row);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  Cells without_last = cells;
  without_last.back().clear();
  return cells.size() < header.size() || (!is_sound(cells) && is_sound(without_last));
}

void read_csv(std::string_view text, SavedResults& saved) {
  saved.form = "csv";
  if (text.starts_with("sep=")) text.remove_prefix(std::min(text.find('\n'), text.size() - 2) + 1);
  std::map<Index, Cells> rows = read_rows(text, saved);
  const Cells header = rows.empty() ? Cells() : as_headings(rows.begin()->second);
  refuse_renamed_column(header);
  if (std::ranges::count(header, "name") == 0) {
    throw InputError(fmt::format("it is not {}: it starts with {}", readable_forms, excerpt(text)));
  }
  for (const std::string& name : header) {
    if (!names_row_numbers(name)) note_field(name, saved);
  }
  const Index last_line = rows.rbegin()->first;
  // Files that were joined repeat the header.
  std::erase_if(rows, [&](const auto& row) { return as_headings(row.second) == header; });
  const std::string_view tail = text.substr(text.find_last_not_of(" \t\r\n"));
  saved.lacks_last_break = !saved.is_torn && rows.contains(last_line) &&
                           tail.find_first_of("\r\n") == std::string_view::npos;
  if (saved.lacks_last_break && is_cut_short(header, rows[last_line])) {
    saved.is_torn = true;
    rows.erase(last_line);
  }
  for (const auto& row : rows)
    add_record(saved, "line", row.first, [&] { return record_from_csv(header, row.second); });
}

Environment read_environment(const Json& object) {
  Environment environment;
  const auto take = [&]<class T>(const char* key, T& member) {
    if (object.contains(key) && !object[key].is_null()) member = object[key].get<T>();
  };
  take("host", environment.host);
  take("cpu", environment.cpu);
  take("cores", environment.cores);
  take("cache_bytes", environment.cache_bytes);
  take("compiler", environment.compiler.emplace());
  take("gpu", environment.gpu.emplace());
  take("gpu_driver", environment.gpu_driver.emplace());
  take("compiler_flags", environment.compiler_flags);
  take("libraries", environment.libraries);
  take("version", environment.version);
  take("time", environment.time);
  return environment;
}

void read_document(const Json& document, SavedResults& saved) {
  saved.form = "json";
  if (document.value("schema", json_schema) > json_schema) {
    throw InputError(fmt::format("it has schema {}, which needs a later spbench",
                                 json_text(document["schema"])));
  }
  if (document.contains("environment"))
    saved.environment = read_environment(document["environment"]);
  std::size_t number = 0;
  for (const Json& object : document["results"])
    add_record(saved, "record", ++number, [&] { return read_object(object, saved); });
}

/// JSON that `run` sent down a pipe has a record a line too, and no end if the run was killed.
std::optional<Json> complete_torn_document(std::string_view text) {
  for (const std::size_t end : {text.size(), text.rfind('\n')}) {
    const std::string_view kept = text.substr(0, end);
    const std::string whole =
        std::string(kept.substr(0, kept.find_last_not_of(",\r\n") + 1)) + "]}";
    if (Json::accept(whole)) return Json::parse(whole);
  }
  return std::nullopt;
}

void read_json_lines(std::string_view text, SavedResults& saved) {
  saved.form = "jsonl";
  std::istringstream lines{std::string(text)};
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (is_blank(line)) continue;
    if (lines.eof() && !Json::accept(line)) {
      saved.is_torn = true;
    } else {
      add_record(saved, "line", number, [&] {
        if (!Json::accept(line)) throw InputError(excerpt(line) + " is not JSON");
        return read_object(Json::parse(line), saved);
      });
    }
  }
}

void read_json(std::string_view text, SavedResults& saved) {
  refuse_deep_json(text);
  if (auto benchmarks = read_google_benchmark(text)) {
    saved.form = google_benchmark_form;
    saved.records = std::move(*benchmarks);
    return;
  }
  const std::string_view first_line = text.substr(0, text.find('\n'));
  Json first = Json::parse(first_line, nullptr, false);
  if (first.contains("name") || first_line.starts_with("{\"name\""))
    return read_json_lines(text, saved);
  Json document =
      first_line.size() == text.size() ? std::move(first) : Json::parse(text, nullptr, false);
  if (document.is_discarded()) {
    std::optional<Json> mended = complete_torn_document(text);
    saved.is_torn = mended.has_value();
    document = mended ? std::move(*mended) : Json::parse(text);
  }
  if (!document.contains("results"))
    throw InputError(fmt::format("it is JSON, but not {}: it has no results", readable_forms));
  read_document(document, saved);
}

std::vector<std::string> list_result_files(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, error)) {
    const EmitForm* form = emit_form_for_file(entry.path());
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (form != nullptr && form->is_readable && !is_hidden && !entry.is_directory())
      files.push_back(entry.path());
  }
  if (files.empty()) {
    throw InputError(fmt::format("{}: {}", path,
                                 error ? error.message() : "the folder holds no CSV or JSON file"));
  }
  std::ranges::sort(files);
  return files;
}

/// A folder may hold other programs' files. But one that has any of our own words is a damaged
/// result, and must not be passed over.
std::optional<SavedResults> read_unless_foreign(const std::string& file, bool is_from_folder,
                                                Observer& observer) {
  const std::string text = read_whole_file(file);
  try {
    return parse_results(text, file);
  } catch (const InputError&) {
    const std::string lower = lowercase(text);
    const auto has = [&](const char* words) { return lower.find(words) != std::string::npos; };
    const bool is_binary = text.find('\0') != std::string::npos;
    if (!is_from_folder || is_binary || has("compute_min_ms") || has("compute_ms\":") ||
        has("compute_ms,") || has("\"real_time\":") || text.starts_with("{\"schema\":1,"))
      throw;
  }
  observer.on_note(fmt::format("{}: skipped, since it is not {}", file, readable_forms));
  return std::nullopt;
}

std::vector<SavedResults> read_file_or_folder(const std::string& path, Observer& observer) {
  std::vector<SavedResults> all;
  for (const std::string& file : list_result_files(path)) {
    if (auto saved = read_unless_foreign(file, file != path, observer))
      all.push_back(std::move(*saved));
  }
  // Beside our own results, Google Benchmark's are likely to be copies that `--emit gbench` made.
  const bool has_own = std::ranges::any_of(all, [](const SavedResults& saved) {
    return saved.form != google_benchmark_form && !saved.records.empty();
  });
  std::erase_if(all, [&](const SavedResults& saved) {
    if (!has_own || saved.form != google_benchmark_form) return false;
    observer.on_note(
        saved.source +
        ": skipped, since it is Google Benchmark's JSON, in a folder of run's results");
    return true;
  });
  return all;
}

}  // namespace

SavedResults parse_results(std::string_view text, const std::string& source) {
  SavedResults saved;
  saved.source = source;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (is_blank(text)) return saved;
  try {
    if (text.find('\0') != std::string_view::npos)
      throw InputError("it is compressed, a workbook or UTF-16; save it as UTF-8 text");
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (text[start] == '{' || text[start] == '[') {
      read_json(text, saved);
    } else {
      read_csv(text.substr(text.find_first_not_of("\r\n")), saved);
    }
    if (saved.form != google_benchmark_form) restore_from_names(saved.records);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("{}: bad JSON:{}", source, message.substr(message.find(']') + 1)));
  }
  return saved;
}

std::vector<Record> records_of(const std::vector<SavedResults>& files) {
  std::vector<Record> records;
  for (const SavedResults& file : files)
    records.insert(records.end(), file.records.begin(), file.records.end());
  return records;
}

std::vector<SavedResults> read_results(const std::vector<std::string>& paths, Observer& observer) {
  std::vector<SavedResults> all;
  for (const std::string& path : paths) {
    for (SavedResults& saved : read_file_or_folder(path, observer)) {
      if (saved.is_torn) {
        observer.on_warning(fmt::format("{}: it is cut short after {}", saved.source,
                                        counted(saved.records.size(), "record", "records")));
      }
      all.push_back(std::move(saved));
    }
  }
  // A shard may have had no case.
  if (std::ranges::all_of(all, [](const SavedResults& saved) { return saved.records.empty(); }))
    throw InputError(fmt::format("{}: there are no records", fmt::join(paths, ", ")));
  return all;
}

}  // namespace spbench
