#include "data/io/dialects/registry.hpp"

#include <algorithm>

#include "data/io/bytes/file_names.hpp"

namespace spbench {
namespace {

/// Null if the dialect is left to be recognised.
const DialectReader* named_reader(const ReadSettings& settings) {
  const auto found = std::ranges::find(dialect_readers(), settings.dialect, &DialectReader::id);
  return found == dialect_readers().end() ? nullptr : &*found;
}

}  // namespace

const std::vector<DialectReader>& dialect_readers() {
  using namespace dialects;
  // A banner is surer evidence than the widths of the first lines, and FROSTT takes what is left.
  static const std::vector<DialectReader> readers{
      splatt(), npz(),    rutherford_boeing(), smtx(),  metis(), matrix_market(), sptensor(),
      konect(), octave(), sizes_line(),        edges(), parti(), extended(),      frostt()};
  return readers;
}

Choices<Dialect> choices(Dialect /*tag*/) {
  Choices<Dialect> all{{"auto", Dialect::automatic}};
  for (const DialectReader& reader : dialect_readers()) all.push_back({reader.name, reader.id});
  std::ranges::sort(all, {}, &Choice<Dialect>::value);
  return all;
}

const DialectReader* find_reader(std::string_view head, const ReadSettings& settings) {
  if (const DialectReader* named = named_reader(settings))
    return named->read_file != nullptr ? named : nullptr;
  for (const DialectReader& reader : dialect_readers()) {
    if (reader.matches_head != nullptr && reader.matches_head(head, settings)) return &reader;
  }
  return nullptr;
}

const DialectReader& find_reader(Preamble& preamble, const ReadSettings& settings) {
  if (const DialectReader* named = named_reader(settings)) return *named;
  return *std::ranges::find_if(dialect_readers(), [&](const DialectReader& reader) {
    return reader.matches_preamble != nullptr && reader.matches_preamble(preamble, settings);
  });
}

bool has_dialect_extension(const std::string& path) {
  return std::ranges::any_of(dialect_readers(), [&](const DialectReader& reader) {
    return std::ranges::count(reader.extensions, content_extension(path)) > 0;
  });
}

}  // namespace spbench
