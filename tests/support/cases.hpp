// Matrices to try kernels on, and single cases run through the program's own check.
#pragma once

#include <complex>

#include "bench/measure/run_case.hpp"
#include "bench/operations/registry.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "support/helpers.hpp"

namespace spbench::test {

using Rule = std::function<Index(Random&, Index row)>;
/// A value as a file spells it, so with two numbers if it is complex.
using Value = std::function<std::string(Random&)>;

/// `column` draws from all of them unless given.
Matrix random_matrix(Index rows, Index columns, const Rule& length, const Value& value,
                     const Rule& column = {}, const FlattenOptions& options = {});

/// A tensor in which low indices are far more popular than high ones, so slices are skewed and many
/// are empty.
std::string skewed_lines(const std::vector<Index>& sizes, Index count, const Value& value);

std::string small_count(Random& random);
std::string random_complex(Random& random);

Case case_of(const KernelChoice& kernel, Dtype dtype, Index k, int threads);

using Elements = std::vector<std::complex<double>>;

struct CaseOutcome {
  Record record;
  Elements result;  ///< Along the stored rows.

  std::string detail() const { return record.detail.value_or(""); }
};

CaseOutcome try_case(const Matrix& matrix, const Case& which, const Compiler& compiler,
                     Fill fill = Fill::random);

/// The same, and checks that the case is ok, or skipped by a library that does not claim it.
CaseOutcome run_on(const Matrix& matrix, const Case& which, const Compiler& compiler,
                   Fill fill = Fill::random);

std::vector<KernelChoice> own_kernels(SparseKind kind = SparseKind::matrix);

/// If not, the test is skipped, as `has_part` says.
bool has_openblas();

/// The right answer for the matrix times a vector, which must outlive it.
Reference spmv_reference(const Matrix& matrix, const Problem& problem, const Bytes& operand);

/// One for all tests, since making one runs the compiler.
const Compiler& shared_compiler();

inline std::vector<Index> vast_caches() { return {1 << 30, 1 << 30, 1 << 30}; }
inline std::vector<Index> tiny_caches() { return {64, 64, 64}; }

}  // namespace spbench::test
