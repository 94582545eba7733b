#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/measure/operation.hpp"

namespace spbench {

const std::vector<const Operation*>& all_operations();

/// These throw InputError.
const Operation& find_operation(Op id);
const Operation& find_operation(const std::string& name);

/// The operations for which `is_wanted` holds, as "spmv, spmm and mul".
std::string list_operations(const std::function<bool(const Operation&)>& is_wanted);

/// The reason for skipping a variant that does not do the operation.
std::string why_it_does_not(const Variant& variant, const Operation& op);

/// An outside library that an operation needs.
struct NeededLibrary {
  std::string name;
  std::string version;
  std::optional<std::string> absence;  ///< Why it is missing and how to get it, if it is.
};

/// It loads them.
std::vector<NeededLibrary> libraries_of(const Operation& op);

}  // namespace spbench
