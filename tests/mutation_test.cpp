// The check must catch each usual way of being slightly wrong, in every operation and type, even
// where the sums are too long for the rounding bound.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/choices.hpp"
#include "base/json_value.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

enum class Mutation { none, zeros, skips_head, skips_tail, drops_some, swaps, ignores, rounds };

constexpr std::array all_mutations{Mutation::none,       Mutation::zeros,      Mutation::skips_head,
                                   Mutation::skips_tail, Mutation::drops_some, Mutation::swaps,
                                   Mutation::ignores,    Mutation::rounds};

constexpr Index long_row = 6000;

double mutated(Mutation mutation, const Buffer<double>& row, Index i, Dtype dtype) {
  const bool is_single = dtype == Dtype::f32 || dtype == Dtype::c64;
  // To half precision or to single, or for integers to even ones.
  const double unit =
      is_integer(dtype) ? 2 : std::ldexp(1, std::ilogb(row[i]) - (is_single ? 10 : 23));
  switch (mutation) {
    case Mutation::zeros: return 0;
    case Mutation::skips_head: return i == 0 ? 0 : row[i];
    case Mutation::skips_tail: return i + 1 == row.size() ? 0 : row[i];
    case Mutation::drops_some: return i % 2500 == 2499 ? 0 : row[i];
    case Mutation::swaps: return row[i == 1234 || i == 4321 ? 5555 - i : i];
    case Mutation::ignores: return 1;
    case Mutation::rounds: return std::round(row[i] / unit) * unit;
    default: return row[i];
  }
}

/// A kernel that makes the mistake computes just what a right one does on this matrix.
Matrix with_mutated_values(const Matrix& matrix, Mutation mutation, Dtype dtype) {
  Buffer<double> values;
  Buffer<double> row;
  for (Index r = 0; r < matrix.rows.count; ++r) {
    matrix.values.read({matrix.row_offsets[r], matrix.row_offsets[r + 1]}, row);
    for (Index i = 0; i < row.size(); ++i)
      values.push_back(row.size() >= long_row ? mutated(mutation, row, i, dtype) : row[i]);
  }
  Matrix changed = matrix;
  changed.values = ValueArray({PackedValues(values)});
  return changed;
}

/// A square matrix whose first two rows are full, and whose others have only their diagonal.
Matrix two_long_rows(bool of_integers) {
  const auto length = [](Random&, Index row) { return row < 2 ? long_row : 1; };
  const auto value = [&](Random& random) {
    return of_integers ? std::to_string(2 + random.below(99))
                       : fmt::format("{}", 2 + random.real());
  };
  return random_matrix(long_row, long_row, length, value, [](Random& random, Index row) {
    return row < 2 ? random.below(long_row) : row;
  });
}

/// The reference kernel, but packed from another matrix.
Variant mutant_of(const Primitive& primitive, const Matrix& changed) {
  Variant mutant = *find_variant("reference", cpu_kernels(primitive.kind)).variant;
  KernelEntry entry = *mutant.kernel_for(primitive);
  entry.plan = [&changed, &primitive, plan = entry.plan](const SparseInput&, const Problem& problem,
                                                         const Team& team) {
    return plan(primitive.input_from(changed, problem, team), problem, team);
  };
  mutant.kernels = {entry};
  return mutant;
}

/// A plugin for the operations of several steps. $MUTATION picks its mistake, in the order of the
/// enumeration, and it makes it only in its longest sums.
constexpr const char* mutating_plugin = R"(
#include <spbench/plugin.h>
#include <math.h>
#include <stdlib.h>

template <class T>
T value_of(const spbench_problem& p, int64_t e, int64_t i, int64_t length) {
  const T* values = static_cast<const T*>(p.values);
  if (length < 6000) return values[e];
  const double unit = ldexp(1, ilogb(values[e]) - (sizeof(T) == 4 ? 10 : 23));
  const T mutants[] = {values[e], 0, i == 0 ? 0 : values[e], i + 1 == length ? 0 : values[e],
                       i % 2500 == 2499 ? 0 : values[e],
                       values[i == 1234 || i == 4321 ? e + 5555 - 2 * i : e], 1,
                       static_cast<T>(round(values[e] / unit) * unit)};
  static const int mutation = atoi(getenv("MUTATION"));
  return mutants[mutation];
}

template <class T>
void mttkrp(const spbench_problem& p, const spbench_factors& factors, T* result) {
  const auto index = [&](int mode, int64_t e) { return static_cast<const int*>(p.indices[mode])[e]; };
  const int out = factors.output_mode;
  const int64_t length = p.entries / p.mode_sizes[out];
  for (int64_t i = 0; i < p.mode_sizes[out] * p.k; ++i) result[i] = 0;
  for (int64_t e = 0; e < p.entries; ++e) {
    for (int64_t c = 0; c < p.k; ++c) {
      T term = value_of<T>(p, e, e % length, length);
      for (int m = 0; m < p.order; ++m)
        if (m != out) term *= static_cast<const T*>(factors.matrices[m])[index(m, e) * p.k + c];
      result[index(out, e) * p.k + c] += term;
    }
  }
}

template <class T>
void spmm(const spbench_problem& p, const T* x, T* result) {
  const int* offsets = static_cast<const int*>(p.row_offsets);
  for (int64_t row = 0; row < p.rows; ++row) {
    for (int64_t c = 0; c < p.k; ++c) {
      T sum = 0;
      for (int64_t e = offsets[row]; e < offsets[row + 1]; ++e) {
        sum += value_of<T>(p, e, e - offsets[row], offsets[row + 1] - offsets[row]) *
               x[static_cast<const int*>(p.column_indices)[e] * p.k + c];
      }
      result[row * p.k + c] = sum;
    }
  }
}

template <class T>
void compute_in(const spbench_problem& p, const void* operand, void* result) {
  if (p.operation == SPBENCH_MTTKRP)
    return mttkrp(p, *static_cast<const spbench_factors*>(operand), static_cast<T*>(result));
  spmm(p, static_cast<const T*>(operand), static_cast<T*>(result));
}

static int compute(const spbench_problem* p, spbench_plan*, const void* operand, void* result) {
  (p->dtype == SPBENCH_F32 ? compute_in<float> : compute_in<double>)(*p, operand, result);
  return SPBENCH_OK;
}

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{sizeof plugin, 1, SPBENCH_SPMM | SPBENCH_MTTKRP, nullptr, nullptr, compute, nullptr};
  return &plugin;
}
)";

void check_plugin_mutations(const std::string& tensor, const std::string& arguments) {
  const Sandbox box;
  box.write("long.tns", tensor);
  box.write("mutant.cpp", mutating_plugin);
  REQUIRE(box.shell(fmt::format("'{}' -O1 -shared -fPIC -I '{}/include' mutant.cpp -o mutant.so",
                                test_compiler().path, source_folder().string()))
              .code == 0);
  for (const Mutation mutation : all_mutations) {
    const Outcome outcome =
        box.shell(fmt::format("export MUTATION={}; spbench run long.tns --plugin mutant.so "
                              "--variant mutant --dtype f32,f64 --k 2 "
                              "--threads 1 --samples 1 --emit json {}",
                              static_cast<int>(mutation), arguments));
    const Json records = Json::parse(outcome.out)["results"];
    REQUIRE(records.size() >= 2);
    for (const Json& record : records) {
      INFO(record["name"] << ", mutation " << static_cast<int>(mutation) << ": "
                          << record["reason"]);
      CHECK(record["status"] == (mutation == Mutation::none ? "ok" : "wrong"));
    }
  }
}

}  // namespace

TEST_CASE("every mutation of a matrix kernel is wrong, and the kernel itself is not") {
  const Matrix reals = two_long_rows(false);
  const Matrix integers = two_long_rows(true);
  const KernelChoice reference = find_variant("reference");
  for (const Operation* op : all_operations()) {
    if (op->is_algorithm() || op->takes_tensor()) continue;
    for (const auto& choice : choices(Dtype{})) {
      if (op->primitive->contracts && is_complex(choice.value)) continue;
      const Matrix& matrix = is_integer(choice.value) ? integers : reals;
      const Problem problem{.dtype = choice.value, .k = op->has_width() ? Index{2} : Index{1}};
      for (const Mutation mutation : all_mutations) {
        // Without a dense operand there is no probe, and one term of 6,000 is within f32's
        // rounding.
        if (op->primitive->contracts && choice.value == Dtype::f32 &&
            mutation == Mutation::skips_head)
          continue;
        INFO(op->name << ' ' << choice.name << ", mutation " << static_cast<int>(mutation));
        const Matrix changed = with_mutated_values(matrix, mutation, choice.value);
        const Variant mutant = mutant_of(*op->primitive, changed);
        const Record record =
            try_case(matrix, {op, {reference.format, &mutant}, problem}, shared_compiler()).record;
        INFO(record.reason.value_or(""));
        CHECK(record.status == (mutation == Mutation::none ? Status::ok : Status::wrong));
      }
    }
  }
}

TEST_CASE("every mutation of an MTTKRP kernel is wrong, in mttkrp and in cp") {
  Random random(1);
  std::string lines;
  for (Index i = 0; i < 2 * long_row; ++i)
    lines += fmt::format("{} {} {} {}\n", 1 + i / long_row, 1 + i % long_row / 100, 1 + i % 100,
                         2 + random.real());
  check_plugin_mutations(lines, has_openblas() ? "--op mttkrp,cp --iterations 1" : "--op mttkrp");
}

TEST_CASE("every mutation of a kernel of TTMc or CP-APR is wrong") {
  if (!has_openblas()) return;
  Random random(1);
  std::string lines;
  for (Index i = 0; i < 2 * long_row; ++i)
    lines += fmt::format("{} {} {} {}\n", 1 + i / long_row, 1 + i % long_row / 100, 1 + i % 100,
                         2 + random.real());
  const Matrix matrix = matrix_of(lines, {.modes = {}, .column_modes = {2, 3}});
  const KernelChoice reference = find_variant("reference", cpu_kernels(SparseKind::tensor));
  for (const Op id : {Op::ttmc, Op::tucker, Op::cp_apr}) {
    const Operation& op = find_operation(id);
    for (const Dtype dtype : {Dtype::f64, Dtype::f32}) {
      Problem problem{.dtype = dtype, .k = 2};
      op.primitive->fit_to(problem, matrix.sizes);
      for (const Mutation mutation : all_mutations) {
        INFO(op.name << ' ' << name_of(dtype) << ", mutation " << static_cast<int>(mutation));
        const Matrix changed = with_mutated_values(matrix, mutation, dtype);
        const Variant mutant = mutant_of(*op.primitive, changed);
        const Record record =
            try_case(matrix, {&op, {reference.format, &mutant}, problem}, shared_compiler()).record;
        INFO(record.reason.value_or(""));
        CHECK(record.status == (mutation == Mutation::none ? Status::ok : Status::wrong));
      }
    }
  }
}

TEST_CASE("every mutation of the sparse step of gcn is wrong") {
  if (!has_openblas()) return;
  Random random(1);
  std::string lines;
  for (Index i = 1; i <= long_row; ++i) lines += fmt::format("1 {} {}\n", i, 2 + random.real());
  check_plugin_mutations(lines + fmt::format("{0} {0} 1\n", long_row), "--op gcn");
}

TEST_CASE("every kernel passes the sparse probes") {
  const Matrix matrix = random_matrix(
      5, 3000, [](Random&, Index row) { return row % 2 == 0 ? 2500 : 70; },
      [](Random& random) {
        return fmt::format("{}",
                           std::ldexp(random.real(), static_cast<int>(random.below(40)) - 20));
      });
  CHECK(sparse_probes_for(matrix, Dtype::f32, 1, Processes::alone()).size() == 7);
  for (const KernelChoice& kernel : cpu_kernels()) {
    const Record record =
        try_case(matrix, case_of(kernel, Dtype::f32, 1, 2), shared_compiler()).record;
    INFO(kernel.variant->name << ": " << record.reason.value_or(""));
    CHECK((record.status == Status::ok || record.status == Status::skipped));
  }
}

TEST_CASE("short sums and exact integers need no sparse probe, and a NaN does not fail one") {
  const auto count = [](const Matrix& matrix, Dtype dtype) {
    return sparse_probes_for(matrix, dtype, 1, Processes::alone()).size();
  };
  CHECK(count(two_long_rows(false), Dtype::f64) == 0);
  CHECK(count(two_long_rows(true), Dtype::f32) == 0);
  const Matrix with_nan = random_matrix(
      1, 2000, [](Random&, Index) { return 2000; },
      [](Random& random) { return random.below(500) == 0 ? "inf" : "0.1"; });
  CHECK(count(with_nan, Dtype::f32) == 6);
  run_on(with_nan, case_of(find_variant("reference"), Dtype::f32, 1, 1), shared_compiler());
}

}  // namespace spbench::test
