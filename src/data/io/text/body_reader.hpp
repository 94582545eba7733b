// The lines of a text after its header, parsed by every thread and every process.
#pragma once

#include "data/io/text/entry_parser.hpp"

namespace spbench {

/// The blocks are this process's, and the count and the findings those of the whole text.
struct Body {
  std::vector<EntryBlock> blocks;
  std::vector<Index> block_numbers;  ///< As in LoadedTensor.
  Index listed_entries = 0;
  Findings findings;
};

/// Each process takes a range of a file's bytes, or of a stream every so many chunks. All throw the
/// same BadInput, for the first faulty line.
Body read_body(LineReader& lines, const Header& header, const ReadSettings& settings,
               const Processes& processes);

}  // namespace spbench
