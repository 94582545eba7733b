// What is registered: formats, their variants, and each variant's kernel for each primitive.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/formats/packed_matrix.hpp"

namespace spbench {

class Plugin;
class Primitive;
struct Script;

/// What a format stores, and what a primitive takes.
enum class SparseKind { matrix, tensor };

using Planner =
    std::function<std::unique_ptr<Packed>(const SparseInput&, const Problem&, const Team&)>;

template <class Storage>
std::unique_ptr<Packed> plan_as(const SparseInput& input, const Problem& problem,
                                const Team& team) {
  if constexpr (std::is_base_of_v<PackedMatrix, Storage>) {
    return std::make_unique<Storage>(input.matrix, problem, team);
  } else {
    return std::make_unique<Storage>(input, problem, team);
  }
}

/// How a variant computes one primitive.
struct KernelEntry {
  const Primitive* primitive;
  Planner plan;
  /// Other kernels get a copy, made in each call, of an operand that is not plain and row-major.
  bool reads_any_operand = false;

  bool copies_operand(const Problem& problem) const {
    return !reads_any_operand && (problem.operand_by_columns() || problem.operand_is_conjugated());
  }
};

/// A method on one format and one device, under the name that users give to `--variant`.
struct Variant {
  std::string_view name;  ///< Unique among its device's variants for one SparseKind.
  std::string_view summary{};
  std::vector<KernelEntry> kernels{};
  bool serial = false;
  bool is_prebuilt = false;                ///< Runs without a compiler.
  bool splits_dense_columns = false;       ///< Its threads share out the columns, and not the rows.
  std::shared_ptr<Plugin> plugin{};        ///< If set, the code comes from there.
  std::shared_ptr<const Script> script{};  ///< The same for code in Python.
  Device device = Device::cpu;
  /// If set, a decomposition shares one walk among the modes of each group that this returns.
  std::vector<ModeGroup> (*group_modes)(const CooTensor&, const Problem&, const Team&) = nullptr;

  /// False for a library, a rival and a user's kernel.
  bool is_own() const { return !plugin && !script; }

  /// What all its kernels take.
  SparseKind kind() const;

  /// Null if it has none.
  const KernelEntry* kernel_for(const Primitive& primitive) const {
    for (const KernelEntry& entry : kernels) {
      if (entry.primitive == &primitive) return &entry;
    }
    return nullptr;
  }
};

/// Adds a variant to a format from outside its folder. If the format has a variant of that name
/// and device already, that one gains the kernels.
struct Registration {
  std::string_view format;
  Variant variant;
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
  std::string_view name;  ///< One format of each kind may have the same name.
  std::string_view summary;
  SparseKind kind = SparseKind::matrix;
  bool in_default_sweep = false;
  /// Another program is known by its name, so a table must say whose this is.
  bool has_namesake = false;
  /// It packs in the matrix's order, alike for any threads, and then never reads an entry again.
  bool can_replace_matrix = false;
  std::vector<Parameter> parameters{};
  std::vector<Variant> variants;  ///< On each device, the usual one first.
};

}  // namespace spbench
