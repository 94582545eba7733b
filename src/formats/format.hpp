// What a storage format gives the registry.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/packed_matrix.hpp"

namespace spbench {

class Plugin;

using Planner =
    std::function<std::unique_ptr<PackedMatrix>(const Matrix&, const Problem&, const Team&)>;

template <class Packed>
std::unique_ptr<PackedMatrix> plan_as(const Matrix& matrix, const Problem& problem,
                                      const Team& team) {
  return std::make_unique<Packed>(matrix, problem, team);
}

/// An operation as the plugin interface knows it.
struct PluginOperation {
  std::string_view name;
  int code = 0;
};

/// A kernel. As a format registers it, it multiplies by a dense matrix. An operation makes its own
/// entry from that.
struct Variant {
  std::string_view name;  ///< Unique among its device's kernels for matrices, or for tensors.
  std::string_view summary;
  Planner plan;
  bool serial = false;
  bool is_prebuilt = false;  ///< Runs without a compiler.
  /// Its threads share out the dense columns, so it is for SpMM alone.
  bool splits_dense_columns = false;
  /// Other kernels get a copy, made in each call, of an operand that is not plain and row-major.
  bool reads_any_operand = false;
  /// If set, the kernel comes from there, and the packed matrix has no code.
  std::shared_ptr<Plugin> plugin{};
  PluginOperation plugin_operation{};  ///< What the plugin is asked to do.
  Device device = Device::cpu;
  bool keeps_modes = false;  ///< It computes MTTKRP, and does not multiply a matrix.

  bool copies_operand(const Problem& problem) const {
    return !reads_any_operand && (problem.operand_by_columns() || problem.operand_is_conjugated());
  }
};

/// An option of one format. It takes a list, which becomes an axis of the sweep.
struct Parameter {
  using Values = std::vector<std::string>;

  std::string_view name;  ///< The flag without its dashes, and the key in a case's name.
  std::string help;
  /// The value's one spelling, or nothing for the default. Throws InputError.
  std::string (*normalize)(const std::string& value);
  /// If set, replaces the values once the tensor's order is known. Throws InputError.
  Values (*resolve)(const Values& values, std::size_t order) = nullptr;
};

struct Format {
  std::string_view name;
  std::string_view summary;
  bool in_default_sweep = false;
  /// It packs in the matrix's order, alike for any threads, and then never reads an entry again.
  bool can_replace_matrix = false;
  std::vector<Parameter> parameters{};
  std::vector<Variant> variants;  ///< The usual one first.
  /// It stores a tensor, and not a matrix. One format of each kind may have the same name.
  bool keeps_modes = false;
};

}  // namespace spbench
