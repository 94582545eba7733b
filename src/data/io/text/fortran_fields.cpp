#include "data/io/text/fortran_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

/// Punched cards kept the columns after this one for a serial number.
constexpr std::size_t last_card_column = 72;

class FormatCursor {
 public:
  explicit FormatCursor(std::string_view text) : rest_(text) {}

  bool is_at_end() const { return rest_.empty(); }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::optional<int> take_number() {
    std::int16_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return number;
  }

 private:
  std::string_view rest_;
};

/// Takes what may stand before the letter: a scale, a count of repeats, and blanks to skip.
void take_prefixes(FormatCursor& cursor, FortranFormat& format, int& repeats, int& blanks) {
  while (true) {
    while (cursor.take("(") || cursor.take(",")) {
    }
    const std::optional<int> number = cursor.take_number();
    if (!number) return;
    if (cursor.take("p")) {
      format.scale = *number;
    } else if (cursor.take("x")) {
      blanks = *number;
    } else {
      repeats = *number;
    }
  }
}

/// A field is aligned to the right. Only old programs leave a blank inside, for an exponent's plus.
bool is_one_field(std::string_view number) {
  const std::size_t blank = number.find(' ');
  if (blank == std::string_view::npos) return !number.empty();
  return std::string_view("EeDd").find(number[blank - 1]) != std::string_view::npos &&
         blank + 1 < number.size() && number.rfind(' ') == blank;
}

bool split_by_width(std::string_view line, Index width, std::vector<std::string_view>& fields) {
  fields.clear();
  for (; line.size() >= width; line.remove_prefix(width)) {
    std::string_view field = line.substr(0, width);
    while (field.starts_with(' ')) field.remove_prefix(1);
    if (!is_one_field(field)) return false;
    fields.push_back(field);
  }
  return line.empty();
}

void split_at_blanks(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  for (auto word = take_word(line); !word.empty(); word = take_word(line)) fields.push_back(word);
}

}  // namespace

FortranFormat FortranFormat::parse(std::string_view text) {
  std::string plain = lowercase(text);
  std::erase(plain, ' ');
  FormatCursor cursor(plain);
  FortranFormat format;
  int repeats = 1;
  int blanks = 0;
  take_prefixes(cursor, format, repeats, blanks);
  const bool is_integer = cursor.take("i");
  constexpr std::array real_letters{"es", "en", "e", "d", "f", "g"};
  const bool is_known = is_integer || std::ranges::any_of(real_letters, [&](const char* letters) {
                          return cursor.take(letters);
                        });
  const int width = cursor.take_number().value_or(0);
  const int decimals = cursor.take(".") ? cursor.take_number().value_or(0) : 0;
  if (cursor.take("e")) cursor.take_number();
  while (cursor.take(")")) {
  }
  if (!is_known || !cursor.is_at_end() || repeats < 1 || width < 1 || blanks < 0)
    throw BadInput(fmt::format("the Fortran format {} is not understood", excerpt(text)));
  format.repeats = static_cast<Index>(repeats);
  format.width = static_cast<Index>(width) + static_cast<Index>(blanks);
  format.decimals = is_integer ? 0 : decimals;
  if (is_integer) format.scale = 0;
  return format;
}

// Fields may touch, so the widths come first. But some programs, SciPy among them, do not keep the
// widths that they declare, and separate their fields by blanks.
void FortranFormat::split(std::string_view line, Index count,
                          std::vector<std::string_view>& fields) const {
  line = line.substr(0, line.find_last_not_of(" \t\r\x1a") + 1);
  const auto is_enough = [&] { return count <= fields.size() && fields.size() <= repeats; };
  const bool may_have_serial_number =
      repeats * width <= last_card_column &&
      line.find_first_not_of(' ', repeats * width) >= last_card_column;
  if (!(split_by_width(line, width, fields) && is_enough()) &&
      !(may_have_serial_number && split_by_width(line.substr(0, count * width), width, fields) &&
        is_enough())) {
    split_at_blanks(line, fields);
  }
  if (!is_enough()) {
    throw BadInput(fmt::format("expected {} of width {}, but found {}",
                               counted(count, "number", "numbers"), width, excerpt(line)));
  }
  fields.resize(count);
}

double FortranFormat::read_real(std::string_view field) const {
  const auto has_letter = [&] {
    return std::any_of(field.rbegin(), field.rend(), [](char c) { return c > '9'; });
  };
  if ((scale == 0 || has_letter()) && !implies_point(field)) {
    if (const auto value = try_real(field); value && std::isfinite(*value)) return *value;
  }
  if (std::ranges::none_of(field, is_digit)) return parse_value(field);
  // An exponent of three digits takes the place of its letter, as in 1.5-101.
  const std::size_t mark = std::min(field.find_first_of("EeDd+-", 1), field.size());
  std::optional<std::int64_t> exponent = -scale;
  if (mark < field.size())
    exponent = try_integer(trim_line(field.substr(has_letter() ? mark + 1 : mark)));
  if (!exponent || *exponent < INT32_MIN) return parse_value(field);
  const std::string_view digits = field.substr(0, mark);
  if (!is_number(digits)) return parse_value(field);
  return parse_value(fmt::format(
      "{}e{}", digits,
      std::min<std::int64_t>(*exponent, INT32_MAX) - (implies_point(field) ? decimals : 0)));
}

}  // namespace spbench
