#include "data/io/text/fast_lines.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/modern_cpu.hpp"
#include "data/io/text/line_reader.hpp"
#include "data/io/text/numbers.hpp"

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

/// Bit i is set if character i of the 16 is no digit.
Index mark_non_digits(const char* text) {
#if defined(__SSE2__)
  using Characters [[gnu::vector_size(16)]] = unsigned char;
  using Marks [[gnu::vector_size(16)]] = char;
  Characters characters;
  std::memcpy(&characters, text, sizeof characters);
  return static_cast<unsigned>(
      __builtin_ia32_pmovmskb128(std::bit_cast<Marks>(characters - '0' > 9)));
#else
  const auto mark_eight = [](Index word) {
    const Index above_nine =
        (((word & 0x7f * each_byte) + 0x76 * each_byte) | word) & 0x80 * each_byte;
    return above_nine * 0x0002040810204081 >> 56;
  };
  return mark_eight(load_digits(text)) | mark_eight(load_digits(text + 8)) << 8;
#endif
}

/// The number in the first `count` bytes, from 1 to 8. Each step joins neighbouring groups.
Index join_digits(Index word, Index count) {
  word <<= 64 - 8 * count;
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  return word * (1 + (Index{10000} << 32)) >> 32;
}

/// Reads the runs of digits on a line, which lie one character apart. Their ends are all found at
/// once, so that no number has to wait for the one before.
class DigitRuns {
 public:
  explicit DigitRuns(const char* text) : next_(text) { look_ahead(); }

  /// Where the next run starts.
  const char* position() const { return next_; }

  /// Reads up to 15 digits, which a double also holds exactly, and returns what follows them, or
  /// null if there are none or more.
  const char* read(Index& number) {
    if (ends_ == 0) [[unlikely]] {
      look_ahead();
      if (ends_ == 0) return nullptr;
    }
    const char* start = next_;
    const char* end = origin_ + std::countr_zero(ends_);
    ends_ &= ends_ - 1;
    next_ = end + 1;
    const auto count = static_cast<Index>(end - start);
    if (count - 1 < 8) [[likely]] {
      number = join_digits(load_digits(start), count);
      return end;
    }
    if (count - 1 >= 15) return nullptr;
    number = join_digits(load_digits(start), count - 8) * 100'000'000 +
             join_digits(load_digits(end - 8), 8);
    return end;
  }

 private:
  void look_ahead() {
    origin_ = next_;
    ends_ = mark_non_digits(origin_) | mark_non_digits(origin_ + 16) << 16;
  }

  const char* next_;
  const char* origin_ = nullptr;
  Index ends_ = 0;  ///< A bit for each character from the origin on that ends an unread run.
};

/// The start of the next line, or null if this is not the end of one.
inline const char* past_line_end(const char* text) {
  if (text[0] == '\n') [[likely]]
    return text + 1;
  if (text[0] == ' ') ++text;
  if (text[0] == '\r') ++text;
  return text[0] == '\n' ? text + 1 : nullptr;
}

/// Counts, spelt "3" or "3.000000", are most of FROSTT.
inline const char* read_count(DigitRuns& runs, bool allows_point, double& value) {
  Index whole = 0;
  const char* text = runs.read(whole);
  if (text == nullptr) return nullptr;
  if (*text == '.' && allows_point) text += 1 + std::countr_zero(load_digits(text + 1)) / 8;
  value = static_cast<double>(static_cast<std::int64_t>(whole));
  return past_line_end(text);
}

/// Returns what follows the number, or null.
const char* read_real(const char* text, bool allows_point, double& value) {
  const auto result = fast_float::from_chars(text, text + longest_value, value);
  if (result.ec != std::errc() || !std::isfinite(value) || may_be_long_integer(value))
    return nullptr;
  if (!allows_point && std::find(text, result.ptr, '.') != result.ptr) return nullptr;
  return result.ptr;
}

/// Reads the rest of a line. `imaginary` is null unless a second number follows.
const char* read_parts(const char* text, const FastRules& rules, double& real, double* imaginary) {
  text = read_real(text, rules.allows_point, real);
  if (text != nullptr && imaginary != nullptr) {
    text = *text == rules.separator ? read_real(text + 1, rules.allows_point, *imaginary) : nullptr;
  }
  return text != nullptr ? past_line_end(text) : nullptr;
}

const char* read_timed_value(const char* text, const FastRules& rules, double& value) {
  double time = 0;
  return read_parts(text, rules, value, &time);
}

inline const char* read_value(DigitRuns& runs, const FastRules& rules, double& value) {
  const char* start = runs.position();
  if (rules.ends_in_time) return read_timed_value(start, rules, value);
  const char* next = read_count(runs, rules.allows_point, value);
  return next != nullptr ? next : read_parts(start, rules, value, nullptr);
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
  double* imaginary = entries.is_complex ? entries.extras.data() : nullptr;

  const auto parse_line = [&](DigitRuns runs, Index entry) -> const char* {
    for (std::size_t mode = 0; mode < order; ++mode) {
      Index index = 0;
      const char* at = runs.read(index);
      if (at == nullptr || index < local.lowest_index || index >= local.index_ends[mode])
        return nullptr;
      coordinates[mode][entry] = index;
      if (*at != local.separator) {
        values[entry] = 1;
        return !local.has_values && mode + 1 == order ? past_line_end(at) : nullptr;
      }
    }
    if (!local.has_values) return nullptr;
    if (imaginary != nullptr)
      return read_parts(runs.position(), local, values[entry], imaginary + entry);
    return read_value(runs, local, values[entry]);
  };

  Index entry = count;
  for (; text < end && entry < room; ++entry) {
    const char* next = parse_line(DigitRuns(text), entry);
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

bool parse_fast_list(std::string_view line, Buffer<Index>& numbers) {
  numbers.resize(line.size() / 2 + 1);
  Index* next = numbers.data();
  const char* end = line.data() + line.size();
  for (DigitRuns runs(line.data()); runs.position() < end;) {
    const char* start = runs.position();
    const char* stop = runs.read(*next);
    if (stop != nullptr) {
      ++next;
    } else {
      stop = start;
    }
    if (stop > end || (stop < end && *stop != ' ' && *stop != '\t' && *stop != '\r')) return false;
  }
  numbers.resize(static_cast<std::size_t>(next - numbers.data()));
  return true;
}

}  // namespace spbench
