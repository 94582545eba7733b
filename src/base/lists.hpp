// The lists of values that a sweep combines.
#pragma once

#include <algorithm>
#include <vector>

namespace spbench {

template <class T, class U>
bool contains(const std::vector<T>& items, const U& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// A case's name must be unique, so a repeated value counts once.
template <class T>
std::vector<T> axis(const std::vector<T>& given, const std::vector<T>& otherwise = {}) {
  std::vector<T> values;
  for (const T& value : given.empty() ? otherwise : given) {
    if (!contains(values, value)) values.push_back(value);
  }
  return values;
}

}  // namespace spbench
