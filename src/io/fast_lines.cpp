#include "io/fast_lines.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/modern_cpu.hpp"
#include "io/line_reader.hpp"

namespace spbench {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr Index each_byte = 0x0101010101010101;
constexpr std::ptrdiff_t longest_value = 48;
static_assert(longest_value < Chunk::padding);

/// Eight characters, less '0', so that the first is in the lowest byte.
Index load_digits(const char* text) {
  Index word = 0;
  std::memcpy(&word, text, sizeof word);
  return word ^ '0' * each_byte;
}

/// How many of the bytes, from the first on, are digits.
unsigned digit_count(Index word) {
  const Index above_nine = ((word + 0x76 * each_byte) | word) & 0x80 * each_byte;
  return static_cast<unsigned>(std::countr_zero(above_nine)) / 8;
}

/// The number in the first `count` bytes, from 1 to 8. Each step joins neighbouring groups.
Index join_digits(Index word, unsigned count) {
  word <<= 64 - 8 * count;
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  return word * (1 + (Index{10000} << 32)) >> 32;
}

/// Reads up to 15 digits, which a double also holds exactly. Returns null if there are none or
/// more.
inline const char* read_digits(const char* text, Index& number) {
  const Index word = load_digits(text);
  const unsigned count = digit_count(word);
  if (count == 0) return nullptr;
  number = join_digits(word, count);
  if (count < 8) [[likely]]
    return text + count;

  const Index more = load_digits(text + 8);
  const unsigned more_count = digit_count(more);
  if (more_count == 8) return nullptr;
  constexpr std::array<Index, 8> powers{1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
  if (more_count > 0) number = number * powers[more_count] + join_digits(more, more_count);
  return text + 8 + more_count;
}

/// The start of the next line, or null if this is not the end of one.
inline const char* past_line_end(const char* text) {
  if (text[0] == '\n') [[likely]]
    return text + 1;
  if (text[0] == ' ') ++text;
  if (text[0] == '\r') ++text;
  return text[0] == '\n' ? text + 1 : nullptr;
}

/// Counts, spelt "3" or "3.000000", are most of FROSTT.
inline const char* read_count(const char* text, bool allows_point, double& value) {
  Index whole = 0;
  text = read_digits(text, whole);
  if (text == nullptr) return nullptr;
  if (*text == '.' && allows_point) text += 1 + std::countr_zero(load_digits(text + 1)) / 8;
  value = static_cast<double>(static_cast<std::int64_t>(whole));
  return past_line_end(text);
}

const char* read_real(const char* text, bool allows_point, double& value) {
  const auto result = fast_float::from_chars(text, text + longest_value, value);
  if (result.ec != std::errc() || !std::isfinite(value)) return nullptr;
  if (!allows_point && std::find(text, result.ptr, '.') != result.ptr) return nullptr;
  return past_line_end(result.ptr);
}

const char* parse_lines(const char* text, const char* end, const FastRules& rules, Entries& entries,
                        Index& count) {
  // Copies, which the stores below cannot alias.
  const FastRules local = rules;
  const std::size_t order = entries.order();
  const Index room = entries.size();
  std::array<Index*, max_order> coordinates{};
  for (std::size_t mode = 0; mode < order; ++mode)
    coordinates[mode] = entries.coordinates[mode].data();
  double* values = entries.values.data();

  const auto parse_line = [&](const char* at, Index entry) -> const char* {
    for (std::size_t mode = 0; mode < order; ++mode) {
      Index index = 0;
      at = read_digits(at, index);
      if (at == nullptr || index < local.lowest_index || index >= local.index_ends[mode]) {
        return nullptr;
      }
      coordinates[mode][entry] = index;
      if (*at != local.separator) {
        values[entry] = 1;
        return !local.has_values && mode + 1 == order ? past_line_end(at) : nullptr;
      }
      ++at;
    }
    if (!local.has_values) return nullptr;
    const char* next = read_count(at, local.allows_point, values[entry]);
    return next != nullptr ? next : read_real(at, local.allows_point, values[entry]);
  };

  Index entry = count;
  for (; text < end && entry < room; ++entry) {
    const char* next = parse_line(text, entry);
    if (next == nullptr) break;
    text = next;
  }
  count = entry;
  return text;
}

}  // namespace

const char* parse_fast_lines(const char* text, const char* end, const FastRules& rules,
                             Entries& entries, Index& count) {
  return at_full_speed([&] { return parse_lines(text, end, rules, entries, count); });
}

}  // namespace spbench
