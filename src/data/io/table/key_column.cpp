#include "data/io/table/key_column.hpp"

#include "base/index.hpp"

namespace spbench {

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

}  // namespace spbench
