#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cwchar>
#include <locale>
#include <system_error>

#include "spbench/error.hpp"

namespace spbench {
namespace {

template <class Predicate>
std::string spell_out(std::string_view text, Predicate is_plain) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += is_plain(byte) ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return result;
}

}  // namespace

std::string with_commas(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? one : many);
}

std::string in_words(std::span<const std::string_view> items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string human_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  if (bytes >= 1e6) return fmt::format("{:.2g} {}", bytes, units[unit]);
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

std::string shape_text(std::span<const std::uint64_t> sizes) {
  return fmt::format("{}", fmt::join(sizes, "x"));
}

std::vector<Character> characters_of(std::string_view text) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::vector<Character> characters;
  while (!text.empty()) {
    const auto* start = reinterpret_cast<const char8_t*>(text.data());
    const char8_t* end = start;
    char32_t code = static_cast<unsigned char>(text.front());
    char32_t* code_end = nullptr;
    std::mbstate_t state{};
    utf8.in(state, start, start + text.size(), end, &code, &code + 1, code_end);
    characters.push_back({text.substr(0, code_end == &code ? 1 : std::size_t(end - start)), code});
    text.remove_prefix(characters.back().bytes.size());
  }
  return characters;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const auto& [bytes, code] : characters_of(text)) {
    const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    result += spell_out(bytes, [&](unsigned char) { return !is_control; });
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 48;
  const auto is_ascii = [](unsigned char byte) { return byte >= ' ' && byte < 0x7f; };
  return fmt::format("'{}{}'", spell_out(text.substr(0, longest), is_ascii),
                     text.size() > longest ? "..." : "");
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::optional<std::string> find_setting(std::string_view text, char separator,
                                        const std::string& key) {
  for (const std::string& piece : split_at(text, separator)) {
    if (piece.starts_with(key + '=')) return piece.substr(key.size() + 1);
  }
  return std::nullopt;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const bool escapes = c == '\\' && i + 1 < text.size() &&
                         (quote == 0 || (quote == '"' && (text[i + 1] == '"' || text[i + 1] == c)));
    if (escapes) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a quote is not closed in {}", excerpt(text)));
  return words;
}

std::string join_words(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    std::string escaped;
    for (const char c : word) escaped += c == '\'' ? R"('\'')" : std::string(1, c);
    quoted.push_back(!word.empty() && std::ranges::all_of(word, is_plain) ? word
                                                                          : '\'' + escaped + '\'');
  }
  return fmt::format("{}", fmt::join(quoted, " "));
}

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace spbench
