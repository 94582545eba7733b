// The forms of file that spbench reads. Each is one file in this folder.
#pragma once

#include <string_view>
#include <vector>

#include "base/choices.hpp"
#include "data/io/text/header.hpp"
#include "data/io/text/preamble.hpp"

namespace spbench {

/// A dialect sets one of the two pairs of functions. The first of a pair recognises a file, and is
/// null if only `--dialect` selects the dialect. The second reads it, and throws BadInput.
struct DialectReader {
  Dialect id;
  std::string_view name;
  std::vector<std::string_view> extensions{};  ///< They mark a tensor among an archive's members.

  // For text with an entry on each line. One shared parser reads the lines after the header.
  bool (*matches_preamble)(Preamble&, const ReadSettings&) = nullptr;
  Header (*read_header)(Preamble&, const ReadSettings&) = nullptr;

  // For any other layout. `head` is the start of the file.
  bool (*matches_head)(std::string_view head, const ReadSettings&) = nullptr;
  LoadedTensor (*read_file)(PeekableSource&, const ReadSettings&) = nullptr;
  bool is_binary = false;
};

/// In the order in which they are tried.
const std::vector<DialectReader>& dialect_readers();

/// The dialect that the settings name, or else the first to recognise the file. The search by the
/// head gives null for text with an entry on each line, which the search by the preamble then
/// takes.
const DialectReader* find_reader(std::string_view head, const ReadSettings& settings);
const DialectReader& find_reader(Preamble& preamble, const ReadSettings& settings);

/// True if a dialect uses the extension that comes before any of compression.
bool has_dialect_extension(const std::string& path);

namespace dialects {

DialectReader edges();
DialectReader extended();
DialectReader frostt();
DialectReader konect();
DialectReader matrix_market();
DialectReader metis();
DialectReader npz();
DialectReader octave();
DialectReader parti();
DialectReader rutherford_boeing();
DialectReader sizes_line();
DialectReader smtx();
DialectReader splatt();
DialectReader sptensor();

}  // namespace dialects
}  // namespace spbench
