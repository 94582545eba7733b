#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/system/memory.hpp"

namespace spbench {

/// The distinct cells of one column of a table, numbered in the order in which they first appear.
class KeyColumn {
 public:
  explicit KeyColumn(std::string name) : name_(std::move(name)) {}

  Index id_of(std::string_view cell, Index line);

  const std::string& name() const { return name_; }
  Index size() const { return keys_.size(); }
  const std::string& key(Index id) const { return keys_[id]; }
  Index first_line(Index id) const { return first_lines_[id]; }

 private:
  std::string name_;
  std::deque<std::string> keys_;
  Buffer<Index> first_lines_;
  std::unordered_map<std::string_view, Index> ids_;
  Index last_id_ = 0;
  double unbudgeted_bytes_ = 0;
};

}  // namespace spbench
