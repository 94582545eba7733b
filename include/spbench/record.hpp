#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spbench {

enum class Status { ok, skipped, wrong, failed };

// The one declaration of the record's fields, in column order. docs/measuring.md explains them.
#define SPBENCH_RECORD_FIELDS(FIELD)                    \
  FIELD(std::string, name)                              \
  FIELD(std::string, tensor)                            \
  FIELD(std::optional<std::string>, fingerprint)        \
  FIELD(std::optional<std::uint64_t>, order)            \
  FIELD(std::optional<std::string>, dims)               \
  FIELD(std::optional<std::uint64_t>, nnz)              \
  FIELD(std::optional<std::uint64_t>, rows)             \
  FIELD(std::optional<std::uint64_t>, cols)             \
  FIELD(std::string, op)                                \
  FIELD(std::optional<std::uint64_t>, k)                \
  FIELD(std::string, dtype)                             \
  FIELD(std::optional<int>, index_bits)                 \
  FIELD(std::string, format)                            \
  FIELD(std::string, variant)                           \
  FIELD(std::string, device)                            \
  FIELD(int, threads)                                   \
  FIELD(std::optional<std::string>, options)            \
  FIELD(std::optional<std::string>, detail)             \
  FIELD(std::string, host)                              \
  FIELD(std::string, cpu)                               \
  FIELD(std::optional<std::string>, compiler)           \
  FIELD(std::string, version)                           \
  FIELD(Status, status)                                 \
  FIELD(std::optional<std::string>, reason)             \
  FIELD(std::optional<double>, load_ms)                 \
  FIELD(std::optional<double>, flatten_ms)              \
  FIELD(std::optional<double>, reorder_ms)              \
  FIELD(std::optional<double>, pack_ms)                 \
  FIELD(std::optional<double>, operand_ms)              \
  FIELD(std::optional<double>, compile_ms)              \
  FIELD(std::optional<bool>, compile_cached)            \
  FIELD(std::optional<double>, assemble_ms)             \
  FIELD(std::optional<double>, compute_ms)              \
  FIELD(std::optional<double>, compute_min_ms)          \
  FIELD(std::optional<double>, compute_lo_ms)           \
  FIELD(std::optional<double>, compute_hi_ms)           \
  FIELD(std::optional<std::uint64_t>, samples)          \
  FIELD(std::optional<std::uint64_t>, calls_per_sample) \
  FIELD(std::optional<double>, gflops)                  \
  FIELD(std::optional<double>, gbps)                    \
  FIELD(std::optional<std::uint64_t>, format_bytes)     \
  FIELD(std::optional<std::uint64_t>, peak_rss_bytes)   \
  FIELD(std::optional<double>, limit_ms)                \
  FIELD(std::optional<double>, error)                   \
  FIELD(std::optional<double>, checksum)                \
  FIELD(std::optional<std::string>, gpu)                \
  FIELD(std::optional<int>, ranks)                      \
  FIELD(std::optional<double>, exchange_ms)             \
  FIELD(std::optional<double>, imbalance)               \
  FIELD(std::optional<double>, fit)                     \
  FIELD(std::optional<double>, gather_limit_ms)         \
  FIELD(std::optional<std::string>, sources)            \
  FIELD(std::optional<std::string>, labels)             \
  FIELD(std::optional<std::string>, time)               \
  FIELD(std::optional<double>, waiting_share)           \
  FIELD(std::optional<double>, overhead_share)          \
  FIELD(std::optional<double>, cycles)                  \
  FIELD(std::optional<double>, instructions)            \
  FIELD(std::optional<double>, cache_misses)            \
  FIELD(std::optional<double>, branch_misses)           \
  FIELD(std::optional<std::string>, commit)             \
  FIELD(std::optional<std::string>, compiler_flags)     \
  FIELD(std::optional<bool>, synthetic)                 \
  FIELD(std::optional<std::string>, figures)            \
  FIELD(std::optional<std::string>, timed_by)           \
  FIELD(std::optional<bool>, checked)                   \
  FIELD(std::optional<double>, log_likelihood)          \
  FIELD(std::optional<std::uint64_t>, result_nnz)

// The values of `timed_by`.
inline constexpr const char* timed_by_spbench = "spbench";
inline constexpr const char* timed_by_itself = "itself";

/// The outcome of one case. A field that does not apply is empty.
struct Record {
#define SPBENCH_DECLARE(Type, field) Type field{};
  SPBENCH_RECORD_FIELDS(SPBENCH_DECLARE)
#undef SPBENCH_DECLARE

  std::vector<double> samples_ms;
  std::vector<double> history{};  ///< A decomposition's objective after each iteration.
  std::string file{};             ///< The input as it was named.
  /// The logical sizes of the modes that form the row and the column.
  std::vector<std::uint64_t> row_dims{};
  std::vector<std::uint64_t> column_dims{};
};

/// Calls `visit(name, member)` on each flat field of a record, const or not.
template <class AnyRecord, class Visitor>
void for_each_field(AnyRecord& record, Visitor visit) {
#define SPBENCH_VISIT(Type, field) visit(#field, record.field);
  SPBENCH_RECORD_FIELDS(SPBENCH_VISIT)
#undef SPBENCH_VISIT
}

}  // namespace spbench
