// The common line, read quickly: plain digits, one separator between fields, and a finite value.
// It never decides anything: at any other line it stops, and the slow path takes that one.
#pragma once

#include <array>
#include <string_view>

#include "data/tensor/entries.hpp"

namespace spbench {

/// The lines that the fast path may take.
struct FastRules {
  char separator = ' ';
  bool has_values = true;
  bool ends_in_time = false;  ///< A number that follows the value, and is ignored.
  bool allows_point = false;
  Index lowest_index = 1;
  std::array<Index, max_order> index_ends{};  ///< For each mode, the first index not allowed.
};

/// Parses lines from `text` up to `end` into `entries`, from position `count` on and for as long as
/// they have room. Advances `count` and returns where it stopped. The text must be a Chunk's.
const char* parse_fast_lines(const char* text, const char* end, const FastRules& rules,
                             Entries& entries, Index& count);

/// Fills `numbers` from a line that has only blanks and numbers of up to 15 plain digits, and
/// returns false for any other line. It must be part of a text that is padded as a Chunk's is.
bool parse_fast_list(std::string_view line, Buffer<Index>& numbers);

}  // namespace spbench
