// The options of `spbench run`, as docs/reference.md describes them. Releases add members anywhere
// in these structs, so set them by name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spbench {

enum class Dialect {
  automatic,
  frostt,
  parti,
  extended,
  sptensor,
  matrix_market,
  splatt,
  sizes,
  edges,
  konect,
  octave,
  rutherford_boeing,
  npz,
  smtx,
  metis
};
enum class Duplicates { sum, first, last, error };
enum class Compaction { automatic, always, never };
enum class Values { file, ones, random, log1p };
enum class Op { spmv, spmm, mul, gcn, sddmm, mttkrp, cp, ttmc, tucker, cp_apr, spgemm };
enum class Broadcast { none, row, column };
enum class Reorder { none, amd, rcm, degree };
enum class Device { cpu, cuda };
enum class Dtype { f64, f32, i64, i32, i16, c128, c64 };
enum class Layout { row, column };
enum class IndexWidth { automatic, bits32, bits64 };
enum class Binding { close, spread, none };
enum class Fill { random, ones, ramp, sparse, hypersparse };

inline constexpr std::uint64_t default_seed = 1;

// What `RunOptions::output_modes` may hold beside a mode's number.
inline constexpr int all_modes = 0;   ///< One case, whose call computes every mode in turn.
inline constexpr int each_mode = -1;  ///< A case for each mode.

inline constexpr double default_padding_limit = 20;

/// Overrides of what a file says, or leaves to be inferred, about itself.
struct ReadOptions {
  Dialect dialect = Dialect::automatic;
  std::optional<int> base;
  std::vector<std::uint64_t> dims;
};

/// How a tensor becomes a matrix. Modes count from 1, as numbered in the file.
struct FlattenOptions {
  std::vector<int> modes;         ///< Empty keeps all.
  std::vector<int> column_modes;  ///< Empty takes the last one kept.
  Duplicates duplicates = Duplicates::sum;
  Compaction compaction = Compaction::automatic;
  Values values = Values::file;
  bool transpose = false;  ///< Take the conjugate transpose, so the column modes form the row.
};

struct SamplingOptions {
  double min_seconds = 0.2;
  std::optional<int> samples;  ///< An exact count, in place of `min_seconds`.
  int warmup_calls = 1;
  bool cold = false;  ///< Evict the caches before each sample.
};

struct CompilerOptions {
  std::string path;   ///< Empty takes $CXX, else c++.
  std::string flags;  ///< Follow the default flags.
  bool use_cache = true;
};

/// A user's kernel, on the interface of plugin.h or in Python.
struct PluginOptions {
  std::string name;  ///< Empty takes the file's stem.
  std::string path;  ///< Source, or a shared library.
};

/// Another program or a Python package, as docs/rivals.md describes them.
struct RivalOptions {
  std::string name;    ///< One that spbench knows, or a Python file that declares another.
  std::string path{};  ///< Of its executable. Empty looks for its name on the PATH.
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by meaning.
struct RunOptions {
  std::vector<std::string> inputs;  ///< "-" is standard input.
  ReadOptions read;
  FlattenOptions flatten;
  bool each_column_mode = false;

  // The axes of the sweep. An empty list takes the default.
  std::vector<Op> ops;
  std::vector<std::string> formats;
  std::vector<std::string> variants;
  std::vector<int> threads;
  std::vector<std::uint64_t> ks;
  std::vector<Dtype> dtypes;
  std::vector<Reorder> reorderings{};
  std::vector<Device> devices{};
  /// The values of the formats' own options, by name, as in {"levels", {"ds", "ss"}}.
  std::map<std::string, std::vector<std::string>> format_parameters{};

  std::vector<PluginOptions> plugins{};
  std::string plugin_flags{};
  std::vector<RivalOptions> rivals{};
  std::string python{};    ///< The interpreter. Empty takes $SPBENCH_PYTHON, else python3.
  std::string baseline{};  ///< A variant that joins the sweep unless `variants` is given.
  int rounds = 1;

  IndexWidth index_width = IndexWidth::automatic;
  Layout layout = Layout::row;
  bool transpose_operand = false;           ///< Store the operand as its conjugate transpose.
  Broadcast broadcast = Broadcast::none;    ///< For `mul`.
  std::optional<std::uint64_t> vertices{};  ///< How many `gcn` samples; empty takes all.
  /// The most values that a format may store for each entry.
  double padding_limit = default_padding_limit;
  Binding binding = Binding::close;
  Fill fill = Fill::random;
  std::uint64_t seed = default_seed;
  std::string operand_file;  ///< Takes the place of `fill`.
  SamplingOptions sampling;
  /// A case that takes longer fails. `run` stops a compiler then, and a kernel after its current
  /// call. Only the spbench program, which has a worker process, can stop a call that never
  /// returns.
  std::optional<double> timeout_seconds{};
  CompilerOptions compiler;
  std::optional<std::uint64_t> memory_limit;  ///< In bytes.
  std::string result_file;                    ///< Receives the first right result as .tns.
  /// Spread each tensor over MPI's ranks. All must make the same call, and all get the records.
  bool mpi = false;

  // For the operations that keep a tensor's modes.
  std::vector<std::uint64_t> ranks{};  ///< More values for `ks`. Without `ops` they imply mttkrp.
  std::vector<int> output_modes{};     ///< For `mttkrp` and `ttmc`, numbered as in the file.
  /// For `ttmc` and `tucker`, in place of `ks`. Each has a rank for every mode.
  std::vector<std::vector<std::uint64_t>> cores{};
  int iterations = 10;  ///< The most that a decomposition runs.
  /// It stops once an iteration changes the fit by less than this. For `cp_apr` it is the tolerance
  /// on the KKT conditions.
  double tolerance = 0;
  int inner_iterations = 10;  ///< The most updates of one mode in an iteration of `cp_apr`.
  bool nonnegative = false;   ///< `cp` keeps its factors at 0 or above.
  bool steps = false;         ///< Each step of a decomposition gets a record too.

  // For `spgemm`.
  std::string with{};  ///< The second tensor's file. Empty takes the tensor itself.
  /// Its modes that are summed over, paired in order with the column modes. Empty takes the first
  /// modes of `with`, or the tensor's own column modes.
  std::vector<int> with_modes{};
  bool reuse_structure = false;  ///< Find the structure once, and time only the values.

  /// Macros for the plugins' source, as in {"BLOCK", {"4", "8"}}. Each combination is a case.
  std::map<std::string, std::vector<std::string>> plugin_parameters{};
  std::map<std::string, std::string> labels{};  ///< Stored with each record.
  bool counters = false;                        ///< Read the CPU's event counters.
};

}  // namespace spbench
