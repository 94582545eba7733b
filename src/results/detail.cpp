#include "results/detail.hpp"

#include <sstream>

namespace spbench {

void add_detail(Record& record, const std::string& words, const std::string& prefix) {
  const std::string earlier = ' ' + record.detail.value_or("") + ' ';
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (earlier.find(' ' + word + ' ') != std::string::npos) continue;
    record.detail = record.detail ? *record.detail + ' ' + prefix + word : prefix + word;
  }
}

}  // namespace spbench
