#include "report/unique_names.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace spbench::report {

std::string UniqueNames::take(const std::string& words) {
  constexpr std::size_t longest = 120;
  std::string wanted;
  for (const char c : lowercase(words)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      wanted += c;
    } else if (!wanted.empty() && !wanted.ends_with('-')) {
      wanted += '-';
    }
  }
  wanted.resize(std::min(longest, wanted.find_last_not_of('-') + 1));
  std::string name = wanted;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = wanted + '-' + std::to_string(number);
  return name;
}

}  // namespace spbench::report
