#include "bench/plan/second_tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "data/input/load.hpp"
#include "data/tensor/entries.hpp"
#include "data/tensor/flatten.hpp"
#include "spbench/error.hpp"

namespace spbench {

std::vector<int> paired_modes(const RunOptions& options) {
  const std::vector<int>& columns = options.flatten.column_modes;
  if (options.flatten.transpose || columns.size() != options.with_modes.size())
    return options.with_modes;
  std::map<int, int> by_column;
  for (std::size_t i = 0; i < columns.size(); ++i) by_column[columns[i]] = options.with_modes[i];
  std::vector<int> modes;
  for (const auto& [column, mode] : by_column) modes.push_back(mode);
  return modes;
}

std::optional<Matrix> load_second_tensor(const RunOptions& options, Observer& observer) {
  if (options.with.empty()) return std::nullopt;
  // How files are spelt holds for both tensors, and the shape and the modes for the first alone.
  LoadSettings settings{{options.read.dialect, options.read.base, {}}, {}, false, options.seed};
  settings.flatten.duplicates = options.flatten.duplicates;
  settings.flatten.values = options.flatten.values;
  std::optional<Matrix> second;
  for_each_flattening(options.with, settings, observer,
                      [&](LoadedMatrix& loaded) { second = std::move(loaded.matrix); });
  return second;
}

Partner partner_of(const Matrix& first, const std::optional<Matrix>& second,
                   const RunOptions& options) {
  if (!second && options.with_modes.empty()) return {};
  Partner partner{second ? &*second : &first};
  const std::vector<std::size_t> kept = kept_modes(options.flatten, max_order);
  for (const int number : paired_modes(options)) {
    const auto mode = static_cast<std::size_t>(number - 1);
    const auto position = std::ranges::find(kept, mode);
    if (!second && position == kept.end())
      throw InputError(fmt::format("--with-modes names mode {}, which the tensor lacks", number));
    partner.modes.push_back(second ? mode : static_cast<std::size_t>(position - kept.begin()));
  }
  if (options.with_modes.empty()) {
    partner.modes.resize(first.columns.modes.size());
    std::iota(partner.modes.begin(), partner.modes.end(), 0);
  }
  require_matching_modes(first, partner);
  return partner;
}

}  // namespace spbench
