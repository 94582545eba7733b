#include "io/table/key_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <tuple>

#include "base/text.hpp"
#include "io/numbers.hpp"
#include "tensor/renumber.hpp"

namespace spbench {
namespace {

/// A number in a form that compares exactly, even past 2^53.
using KeyValue = std::pair<double, std::int64_t>;

std::optional<KeyValue> value_of_key(const std::string& key) {
  if (key.empty()) return KeyValue(-HUGE_VAL, 0);
  const std::optional<double> real = try_real(key);
  if (!real || !std::isfinite(*real)) return std::nullopt;
  // Of two longer numbers that round alike, the one with more digits is the greater.
  return KeyValue(*real,
                  *real < exact_integer_limit ? 0 : try_integer(key).value_or(std::ssize(key)));
}

/// As "1 Mar 2024" and "March 1, 2024".
bool is_date_with_month_name(const std::string& key) {
  if (std::ranges::count_if(key, is_digit) < 4) return false;
  const std::string words = ' ' + lowercase(key);
  constexpr std::array months{" jan", " feb", " mar", " apr", " may", " jun",
                              " jul", " aug", " sep", " oct", " nov", " dec"};
  return std::ranges::any_of(
      months, [&](const char* month) { return words.find(month) != std::string::npos; });
}

/// Dates sort rightly as text if they start with the year, and if all have their digits in the same
/// places.
bool is_date_that_sorts_wrongly(const std::string& key, const std::string& other) {
  if (!looks_like_date(key)) return false;
  const std::size_t mark = key.find_first_of("-/.:");
  if (key[mark] != ':' && mark != 4) return true;
  const std::size_t common = std::min(key.size(), other.size());
  const bool is_cut_within_number =
      key.size() != other.size() && is_digit((key.size() > common ? key : other)[common]);
  return looks_like_date(other) &&
         (is_cut_within_number ||
          !std::ranges::equal(key.substr(0, common), other.substr(0, common), {}, is_digit,
                              is_digit));
}

}  // namespace

Index KeyColumn::id_of(std::string_view cell, Index line) {
  // Tables are often sorted, so that a key repeats.
  if (!keys_.empty() && keys_[last_id_] == cell) return last_id_;
  if (const auto found = ids_.find(cell); found != ids_.end()) return last_id_ = found->second;
  constexpr std::size_t bytes_a_node = 96;
  unbudgeted_bytes_ += static_cast<double>(cell.size() + bytes_a_node);
  if (keys_.size() % batch_size == 0) memory::require(unbudgeted_bytes_, "the table's keys");
  last_id_ = keys_.size();
  ids_.emplace(keys_.emplace_back(cell), last_id_);
  first_lines_.push_back(line);
  return last_id_;
}

bool KeyColumn::sort_by_value(Buffer<Index>& ids, std::vector<Remark>& remarks) const {
  std::vector<KeyValue> values;
  for (const std::string& key : keys_) {
    const std::optional<KeyValue> value = value_of_key(key);
    if (!value) return false;
    values.push_back(*value);
  }
  std::ranges::sort(ids, {}, [&](Index id) { return std::tie(values[id], keys_[id]); });
  const auto twin = std::ranges::adjacent_find(ids, {}, [&](Index id) { return values[id]; });
  if (twin != ids.end() && std::abs(values[*twin].first) < 0x1p63) {
    remarks.push_back(
        {Remark::Kind::warning,
         fmt::format("{} and {} in the column {} are equal as numbers, but are kept "
                     "as two keys",
                     excerpt(keys_[twin[0]]), excerpt(keys_[twin[1]]), excerpt(name_)),
         std::max(first_lines_[twin[0]], first_lines_[twin[1]])});
  }
  return true;
}

void KeyColumn::doubt_text_order(std::vector<Remark>& remarks) const {
  const auto remark_on = [&](auto key, std::string_view cause) {
    remarks.push_back({Remark::Kind::warning,
                       fmt::format("the column {} is sorted as text{}", excerpt(name_), cause),
                       first_lines_[static_cast<Index>(key - keys_.begin())]});
  };
  const auto is_word = [](const std::string& key) { return !value_of_key(key); };
  const auto sorts_wrongly = [&](const std::string& key) {
    return is_date_that_sorts_wrongly(key, keys_.front());
  };
  const auto date = std::ranges::all_of(keys_, is_date_with_month_name)
                        ? keys_.begin()
                        : std::ranges::find_if(keys_, sorts_wrongly);
  if (date != keys_.end() && keys_.size() > 1) {
    remark_on(date, fmt::format(", so {} may be out of order; write dates and times as in "
                                "2024-03-01 09:30",
                                excerpt(*date)));
  } else if (2 * std::ranges::count_if(keys_, is_word) < std::ssize(keys_)) {
    const auto word = std::ranges::find_if(keys_, is_word);
    remark_on(word, fmt::format(" and not by value, because {} is not a number", excerpt(*word)));
  }
}

KeyColumn::Sorted KeyColumn::sort(std::vector<Remark>& remarks) && {
  if (const auto empty = ids_.find(""); empty != ids_.end()) {
    remarks.push_back(
        {Remark::Kind::warning,
         fmt::format("the column {} has empty cells, which get the index 1", excerpt(name_)),
         first_lines_[empty->second]});
  }
  ids_.clear();
  Buffer<Index> ids = in_order(keys_.size());
  if (!sort_by_value(ids, remarks)) {
    std::ranges::sort(ids, {}, [&](Index id) { return std::string_view(keys_[id]); });
    doubt_text_order(remarks);
  }
  Sorted sorted{{}, Buffer<Index>(ids.size())};
  for (const Index id : ids) {
    sorted.index_of_id[id] = sorted.keys.size();
    sorted.keys.push_back(std::move(keys_[id]));
  }
  return sorted;
}

}  // namespace spbench
