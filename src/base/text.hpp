#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spbench {

/// "3,101,609"
std::string with_commas(std::uint64_t count);

/// "1 entry", "2,000 entries"
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// "spmv, spmm and mul"
std::string in_words(std::span<const std::string_view> items);

/// "1.5 GiB". A double, since a refused size can pass 2^64.
std::string human_bytes(double bytes);

/// "2482x2862x14036x17"
std::string shape_text(std::span<const std::uint64_t> sizes);

struct Character {
  std::string_view bytes;
  char32_t code;
};

/// Decodes UTF-8. A byte that is not part of it counts as a character of Latin-1.
std::vector<Character> characters_of(std::string_view text);

/// Spells out control characters, so that a user's text cannot steer a terminal.
std::string printable(std::string_view text);

/// The start of `text` in quotes, with all but plain ASCII spelt out, for a message.
std::string excerpt(std::string_view text);

std::string lowercase(std::string_view text);

/// The pieces between the separators, with the empty ones. An empty text has one.
std::vector<std::string> split_at(std::string_view text, char separator);

/// What follows `key=` in the first of those pieces that starts so.
std::optional<std::string> find_setting(std::string_view text, char separator,
                                        const std::string& key);

/// Splits at blanks, honouring quotes and backslashes as a shell does, and expands nothing.
std::vector<std::string> split_words(std::string_view text);

/// The inverse of `split_words`, in a form that a shell takes too.
std::string join_words(const std::vector<std::string>& words);

/// What `errno` says now.
std::string system_error_text();

}  // namespace spbench
