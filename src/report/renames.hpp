// `report --rename`.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/saved_results.hpp"

namespace spbench::report {

/// The variant that a word such as csr or csr/rows stands for, or else the name that it would have.
std::string variant_in(const std::vector<Record>& records, const std::string& word);

class Renames {
 public:
  Renames() = default;
  /// Takes items such as "mine=Ours", and gives the records those names as their format and
  /// variant. Throws InputError if no record has a variant, or if two kernels would share a name.
  Renames(const std::vector<std::string>& items, std::vector<SavedResults>& files);

  /// The name that the records now have for it.
  std::string of(const std::string& variant) const;
  /// As `is_own_kernel`, for a record that may have been renamed.
  bool is_own(const Record& record) const;

 private:
  std::map<std::string, std::string> texts_;
  std::set<std::string> own_texts_;
};

}  // namespace spbench::report
