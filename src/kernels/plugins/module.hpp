// What the libraries' modules share.
#pragma once

#include <spbench/plugin.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "allocate.hpp"

namespace spbench::modules {

/// Skips the case. Any other exception fails it.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void set_text(char (&field)[256], const std::string& text) {
  field[text.copy(field, sizeof field - 1)] = '\0';
}

inline bool is_complex(const spbench_problem& problem) {
  return problem.dtype == SPBENCH_C128 || problem.dtype == SPBENCH_C64;
}

inline std::size_t element_bytes(const spbench_problem& problem) {
  switch (problem.dtype) {
    case SPBENCH_I16: return 2;
    case SPBENCH_F32:
    case SPBENCH_I32: return 4;
    case SPBENCH_C128: return 16;
    default: return 8;
  }
}

inline void require_plain_values(const spbench_problem& problem, const std::string& library) {
  if (problem.transpose_b != 0 && is_complex(problem))
    throw Declined(library +
                   " cannot conjugate the operand, as --transpose-b requires for a complex type");
}

/// What MKL and librsb need.
inline void require_blas_case(const spbench_problem& problem, const std::string& library) {
  if (problem.dtype != SPBENCH_F64 && problem.dtype != SPBENCH_F32 && !is_complex(problem)) {
    throw Declined(library + " has no integer types");
  }
  require_plain_values(problem, library);
  if (problem.transpose_b != 0 && problem.k > 1)
    throw Declined(library +
                   " needs both dense matrices in one layout, and --transpose-b makes them differ");
  if (problem.entries == 0) throw Declined(library + " does not accept a matrix without entries");
}

inline void require_memory(const spbench_problem& problem, std::size_t bytes,
                           const std::string& library) {
  if (bytes <= problem.available_bytes) return;
  throw Declined(library + " needs about " + std::to_string((bytes >> 20) + 1) +
                 " MiB more memory, but " + std::to_string(problem.available_bytes >> 20) +
                 " MiB is left");
}

template <class T>
using Block = std::unique_ptr<T, Free>;

/// A copy in a block of `capacity` elements, each thread writing its share.
template <class To, class From>
Block<To> copy_of(const From* source, int64_t count, int64_t capacity) {
  Block<To> block(static_cast<To*>(allocate(static_cast<std::size_t>(capacity) * sizeof(To))));
  if (!block) throw std::bad_alloc();
  To* target = block.get();
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < count; ++i) target[i] = static_cast<To>(source[i]);
  return block;
}

template <class To>
Block<To> copy_indices(const spbench_problem& problem, const void* source, int64_t count,
                       int64_t capacity) {
  if (problem.index_bits == 32)
    return copy_of<To>(static_cast<const int32_t*>(source), count, capacity);
  return copy_of<To>(static_cast<const int64_t*>(source), count, capacity);
}

inline Block<char> copy_values(const spbench_problem& problem, int64_t count) {
  const int64_t bytes = count * static_cast<int64_t>(element_bytes(problem));
  return copy_of<char>(static_cast<const char*>(problem.values), bytes, bytes);
}

/// The problem with SpGEMM's second matrix in the place of the first.
inline spbench_problem second_of(spbench_problem problem) {
  problem.rows = problem.columns;
  problem.columns = problem.other_columns;
  problem.entries = problem.other_entries;
  problem.row_offsets = problem.other_row_offsets;
  problem.column_indices = problem.other_column_indices;
  problem.values = problem.other_values;
  return problem;
}

template <class Body>
int reporting_to(spbench_plan* plan, Body body) {
  try {
    body();
    return SPBENCH_OK;
  } catch (const Declined& reason) {
    set_text(plan->reason, reason.what());
    return SPBENCH_DECLINED;
  } catch (const std::bad_alloc&) {
    set_text(plan->reason, "the library ran out of memory");
    return SPBENCH_DECLINED;
  } catch (const std::exception& error) {
    set_text(plan->reason, error.what());
    return SPBENCH_FAILED;
  }
}

/// The plugin whose `prepare` constructs a product from the problem and the plan, and whose
/// `compute` calls its `multiply(operand, result)`. The second type is the one for SpGEMM.
template <class Dense, class Sparse = Dense>
spbench_plugin plugin_of(const char* about) {
  using Multiply = std::function<void(const void*, void*)>;
  static constexpr auto make = []<class Product>(std::shared_ptr<Product> product) {
    return new Multiply([product](const void* x, void* y) { product->multiply(x, y); });
  };
  const auto prepare = [](const spbench_problem* problem, spbench_plan* plan) {
    return reporting_to(plan, [&] {
      plan->state = problem->operation == SPBENCH_SPGEMM
                        ? make(std::make_shared<Sparse>(*problem, *plan))
                        : make(std::make_shared<Dense>(*problem, *plan));
    });
  };
  const auto compute = [](const spbench_problem*, spbench_plan* plan, const void* operand,
                          void* result) {
    return reporting_to(plan, [&] { (*static_cast<Multiply*>(plan->state))(operand, result); });
  };
  const auto release = [](spbench_plan* plan) { delete static_cast<Multiply*>(plan->state); };
  return {sizeof(spbench_plugin),
          SPBENCH_PLUGIN_VERSION,
          SPBENCH_SPMV | SPBENCH_SPMM | (std::is_same_v<Dense, Sparse> ? 0 : SPBENCH_SPGEMM),
          about,
          prepare,
          compute,
          release};
}

}  // namespace spbench::modules
