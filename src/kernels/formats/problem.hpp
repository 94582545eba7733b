#pragma once
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/cpu_traits.hpp"
#include "base/system/topology.hpp"
#include "base/wording.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// All that packing knows of a case. The operand's values are no part of it.
struct Problem {
  Dtype dtype = Dtype::f64;
  Index k = 1;  ///< 1 for an operation without a width.
  IndexWidth index_width = IndexWidth::automatic;
  int threads = 1;
  Layout layout = Layout::row;
  bool transposes_operand = false;
  bool takes_unaligned_arrays = false;  ///< They are a caller's, and may start inside a cache line.
  /// The format's and the operation's own options, by name, without those that are at their
  /// default.
  std::map<std::string, std::string, std::less<>> parameters{};
  double padding_limit = default_padding_limit;
  /// The data caches to tune for, from L1 up.
  std::vector<Index> cache_bytes = Topology::current().cache_bytes;
  CpuTraits cpu = CpuTraits::current();

  // For a primitive that takes a tensor.
  std::optional<std::size_t> output_mode{};   ///< Among the kept modes. Empty for all in turn.
  std::vector<std::size_t> modes_left_out{};  ///< Of all in turn, since another kernel has them.
  Compaction mode_compaction = Compaction::automatic;
  bool drops_empty_slices = false;  ///< Every mode is compacted, whatever the user has asked.
  std::vector<int> mode_numbers{};  ///< The kept modes as the file numbers them, unless all are.

  /// For TTMc alone: the columns of each mode's factor, of which `k` is the most.
  std::vector<Index> core{};

  std::map<std::string, std::string> plugin_macros{};  ///< From `--plugin-param`.

  int mode_number(std::size_t mode) const {
    return mode_numbers.empty() ? static_cast<int>(mode_label(mode)) : mode_numbers[mode];
  }
  /// Those that a tensor of this order is packed for, ascending.
  std::vector<std::size_t> output_modes(std::size_t order) const;

  /// Empty for the default.
  std::string parameter(std::string_view name) const;

  Index parts() const { return static_cast<Index>(threads); }
  Index element_bytes() const { return spbench::element_bytes(dtype); }
  /// Of one row of the operand or the result.
  Index row_bytes() const { return k * element_bytes(); }

  // The columns of a mode's factor, and of the result for that output mode.
  Index factor_width(std::size_t mode) const { return core.empty() ? k : core[mode]; }
  Index product_width(std::size_t mode) const;
  Index factor_row_bytes(std::size_t mode) const { return factor_width(mode) * element_bytes(); }
  Index product_row_bytes(std::size_t mode) const { return product_width(mode) * element_bytes(); }

  bool result_by_columns() const { return k > 1 && layout == Layout::column; }
  bool operand_by_columns() const {
    return k > 1 && (layout == Layout::column) != transposes_operand;
  }
  bool operand_is_conjugated() const { return transposes_operand && is_complex(dtype); }

  /// The size of the cache at `level`, from 1, or a typical one where the system does not say.
  Index cache(std::size_t level) const;

  bool result_outgrows_caches(Index rows) const;

  /// True if a result of `rows` rows is best stored past the caches, which takes whole cache lines.
  /// SpMM writes a row at a time, and SpMV `rows_abreast`.
  bool should_stream(Index rows, Index rows_abreast) const;
};

inline constexpr Index cache_line_bytes = 64;

/// Throws Unsupported if the dtype would change a value by more than rounding.
void require_values_to_fit(Dtype dtype, const Matrix& matrix);

/// Throws Unsupported unless the dtype is f64 or f32. `work` names what needs that.
void require_floating_point(std::string_view work, const Matrix& matrix, Dtype dtype);

/// The end of a message about values that cannot be used.
std::string advice_on_values();

/// More than any machine has cores.
inline constexpr int most_threads = 4096;

/// Calls `body` with a zero of f64 or f32.
template <class Body>
auto with_real(Dtype dtype, Body body) {
  return dtype == Dtype::f32 ? body(float{}) : body(double{});
}

/// The machine epsilon of f64 or f32.
inline double epsilon_of(Dtype dtype) {
  return dtype == Dtype::f32 ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon();
}

}  // namespace spbench
