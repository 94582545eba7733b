// How the keys of a table's column become the indices of a mode.
#pragma once

#include <string>
#include <vector>

#include "data/io/loaded_tensor.hpp"
#include "data/io/table/bins.hpp"
#include "data/io/table/date_column.hpp"

namespace spbench {

struct ModeKeys {
  std::vector<std::string> keys;  ///< One for each index.
  Buffer<Index> index_of_id;
};

/// Dates go in time order, numbers by value, and anything else by its bytes. An empty key comes
/// first. `given` are the column's dates, if a format was given for them. Adds a remark for
/// whatever about the order may surprise, and throws BadInput if it depends on how dates are read.
ModeKeys sort_keys(const KeyColumn& column, const std::optional<Moments>& given,
                   std::vector<Remark>& remarks);

ModeKeys sort_keys_as_text(const KeyColumn& column);

/// Every bin from the first key's to the last key's gets an index, even an empty one.
ModeKeys bin_keys(const KeyColumn& column, const std::optional<Moments>& given, const Bins& bins);

}  // namespace spbench
