#include "bench/operations/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <optional>
#include <string_view>

#include "algorithms/blas.hpp"
#include "base/suggestion.hpp"
#include "bench/check/product_check.hpp"
#include "bench/operations/contraction_workload.hpp"
#include "bench/operations/decompositions.hpp"
#include "bench/operations/gcn.hpp"
#include "bench/operations/kernel_workload.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/mul/mul.hpp"
#include "kernels/primitives/sddmm/sddmm.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"

namespace spbench {
namespace {

std::vector<Operation> declare_operations() {
  const auto kernel = [](Op id, const Primitive& primitive, std::string_view other_name = {}) {
    return Operation{.id = id,
                     .name = primitive.name,
                     .other_name = other_name,
                     .primitive = &primitive,
                     .make_workload = make_kernel_workload,
                     .spreads_over_processes = primitive.has_width || primitive.is_matrix_product};
  };
  return {kernel(Op::spmv, spmv_primitive(), "ttv"),
          kernel(Op::spmm, spmm_primitive(), "ttm"),
          kernel(Op::mul, mul_primitive()),
          gcn_operation(),
          kernel(Op::sddmm, sddmm_primitive()),
          kernel(Op::mttkrp, mttkrp_primitive()),
          cp_operation(),
          kernel(Op::ttmc, ttmc_primitive()),
          tucker_operation(),
          cp_apr_operation(),
          {.id = Op::spgemm,
           .name = spgemm_primitive().name,
           .other_name = "contract",
           .primitive = &spgemm_primitive(),
           .make_workload = make_contraction_workload,
           .bytes_needed = bytes_of_checked_product}};
}

}  // namespace

const std::vector<const Operation*>& all_operations() {
  static const std::vector<Operation> declared = declare_operations();
  static const std::vector<const Operation*> operations = [] {
    std::vector<const Operation*> all;
    for (const Operation& op : declared) all.push_back(&op);
    return all;
  }();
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
  throw InputError(not_one_of(name, names));
}

std::string list_operations(const std::function<bool(const Operation&)>& is_wanted) {
  std::vector<std::string_view> names;
  for (const Operation* operation : all_operations()) {
    if (is_wanted(*operation)) names.push_back(operation->name);
  }
  return in_words(names);
}

std::string why_it_does_not(const Variant& variant, const Operation& op) {
  if (variant.device != Device::cpu) {
    return fmt::format(
        "{} runs {} only", name_of(variant.device),
        list_operations([&](const Operation& any) { return any.is_done_by(variant); }));
  }
  const bool is_for_tensors = variant.kind() == SparseKind::tensor;
  if (is_for_tensors && !op.takes_tensor())
    return "it works on a tensor and not on a flattened matrix, so it needs --op mttkrp or cp";
  if (variant.splits_dense_columns && op.id == Op::spmv)
    return "it splits the dense columns, so it needs --op spmm";
  std::vector<std::string_view> able;
  for (const KernelChoice& kernel : cpu_kernels(op.kind())) {
    if (op.is_done_by(*kernel.variant)) able.push_back(kernel.variant->name);
  }
  return fmt::format("{}it does not do {}; the variants that do are {}",
                     is_for_tensors == op.takes_tensor() ? "" : "it is a kernel for a matrix, so ",
                     op.name, fmt::join(able, ", "));
}

std::vector<NeededLibrary> libraries_of(const Operation& op) {
  if (!op.is_algorithm()) return {};
  // A pool of OpenBLAS's own threads would share the cores with the ones that are timed.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe): no case has begun.
  try {
    return {{"openblas", Blas::instance().version(), std::nullopt}};
  } catch (const Error& error) {
    return {{"openblas", "", error.what()}};
  }
}

}  // namespace spbench
