// What follows the colon in `--columns when:day,lat:0.001`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "data/io/table/dates.hpp"

namespace spbench {

inline constexpr std::string_view bin_names =
    "year, month, week, day, hour, weekday, a duration (15min), a width (0.01) or text";

/// Equal ranges of times or of numbers, which are numbered consecutively.
class Bins {
 public:
  /// Empty if the name is none of `bin_names`, or is "text".
  static std::optional<Bins> named(std::string_view name);

  bool are_of_times() const { return unit_ != Unit::number; }
  bool need_time_of_day() const { return unit_ == Unit::hour; }

  /// These throw BadInput if the bins cannot hold the key.
  std::int64_t bin_of(const Moment& moment) const;
  std::int64_t bin_of(double number) const;

  /// The first and the last bin, if they repeat as the hours of the day do.
  std::optional<std::pair<std::int64_t, std::int64_t>> cycle() const;

  /// Its key in a map file.
  std::string label(std::int64_t bin) const;

 private:
  enum class Unit { year, month, week, day, hour, weekday, seconds, number };

  explicit Bins(Unit unit, double width = 1, int decimals = 0)
      : unit_(unit), width_(width), decimals_(decimals) {}

  Unit unit_;
  double width_;
  int decimals_;
};

}  // namespace spbench
