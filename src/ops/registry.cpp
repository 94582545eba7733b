#include "ops/registry.hpp"

#include "ops/cp/cp.hpp"
#include "ops/gcn/gcn.hpp"
#include "ops/mttkrp/mttkrp.hpp"
#include "ops/mul/mul.hpp"
#include "ops/sddmm/sddmm.hpp"
#include "ops/spmm/spmm.hpp"
#include "ops/spmv/spmv.hpp"

namespace spbench {

const std::vector<const Operation*>& all_operations() {
  static const std::vector operations{
      &spmv_operation(),  &spmm_operation(),   &mul_operation(), &gcn_operation(),
      &sddmm_operation(), &mttkrp_operation(), &cp_operation(),
  };
  return operations;
}

const Operation& find_operation(Op id) {
  for (const Operation* operation : all_operations()) {
    if (operation->id == id) return *operation;
  }
  throw InputError(fmt::format("no operation has the number {}", static_cast<int>(id)));
}

const Operation& find_operation(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Operation* operation : all_operations()) {
    if (operation->name == name || (!name.empty() && operation->other_name == name))
      return *operation;
    names.push_back(operation->name);
  }
  throw InputError(fmt::format("{} is not one of {}", excerpt(name), fmt::join(names, ", ")));
}

std::string list_operations(const std::function<bool(const Operation&)>& is_wanted) {
  std::vector<std::string_view> names;
  for (const Operation* operation : all_operations()) {
    if (is_wanted(*operation)) names.push_back(operation->name);
  }
  return in_words(names);
}

}  // namespace spbench
