/* The interface between spbench and a kernel from outside. It is C, and frozen: later releases only
 * add members at the end of a struct, so check `size` before using one that version 1 lacks.
 * `spbench source --starter` prints a whole plugin, and docs/plugins.md is the manual. */
#ifndef SPBENCH_PLUGIN_H
#define SPBENCH_PLUGIN_H

/* NOLINTBEGIN(modernize-deprecated-headers, readability-identifier-naming): this is C. */
#include <stdint.h>

#define SPBENCH_PLUGIN_VERSION 1

/* Operations. Each is a bit. */
#define SPBENCH_SPMV 1
#define SPBENCH_SPMM 2
#define SPBENCH_MTTKRP 4 /* It serves --op cp too. */
#define SPBENCH_TTMC 8   /* It serves --op tucker too. */
#define SPBENCH_SPGEMM 16
#define SPBENCH_SPGEMM_VALUES 32 /* Beside SPBENCH_SPGEMM: it heeds `keeps_structure`. */

/* Element types. Integers wrap. A complex number is its real part and then its imaginary part. */
#define SPBENCH_F64 0
#define SPBENCH_F32 1
#define SPBENCH_I64 2
#define SPBENCH_I32 3
#define SPBENCH_I16 4
#define SPBENCH_C128 5
#define SPBENCH_C64 6

#define SPBENCH_ROW_MAJOR 0
#define SPBENCH_COLUMN_MAJOR 1

/* What a plugin's functions return. */
#define SPBENCH_OK 0
#define SPBENCH_DECLINED 1 /* The case is skipped. */
#define SPBENCH_FAILED 2

#ifdef __cplusplus
extern "C" {
#endif

/* result = matrix x operand, which are rows x k, rows x columns and columns x k. All of this stays
 * valid and unchanged from `prepare` to `release`. */
struct spbench_problem {
  uint64_t size; /* Of this struct, in bytes. */
  int32_t operation;
  int32_t dtype;
  int32_t index_bits; /* The indices are int32_t or int64_t. */
  int32_t threads;
  int32_t layout;      /* Of the dense matrices. */
  int32_t transpose_a; /* For information: the CSR is already that of the conjugate transpose. */
  int32_t transpose_b; /* The operand is stored as its conjugate transpose. */
  int32_t reserved;

  int64_t rows;
  int64_t columns;
  int64_t entries;
  int64_t k; /* 1 for SpMV. */

  /* CSR from 0, aligned to 64 bytes. Each row's columns ascend, without duplicates. */
  const void* row_offsets;
  const void* column_indices;
  const void* values;

  /* Element (i, c) of a dense matrix is at i * row_step + c * column_step. These allow for `layout`
   * and `transpose_b`, which leaves only the conjugate to take. */
  int64_t operand_row_step;
  int64_t operand_column_step;
  int64_t result_row_step;
  int64_t result_column_step;

  uint64_t available_bytes; /* Decline rather than allocate more than this. */

  /* For MTTKRP and TTMc, which have a tensor in place of the matrix. Its `entries` are sorted by
   * their indices, the first mode slowest, without duplicates, and `values` has theirs. `k` is the
   * rank. The CSR's members are 0. */
  int32_t order;
  uint32_t output_modes; /* A bit for each mode, from 0, for which `compute` will be called. */
  const int64_t* mode_sizes;
  const void* const* indices; /* For each mode, the entries' indices from 0, aligned to 64 bytes. */
  const int64_t* ranks;       /* The columns of each mode's factor. For MTTKRP they are all `k`. */

  /* For SpGEMM, which has a second matrix in place of the operand. It has `columns` rows, and is
   * CSR as the first is. The indices are wide enough to count the expected entries too. */
  int64_t other_columns;
  int64_t other_entries;
  const void* other_row_offsets;
  const void* other_column_indices;
  const void* other_values;
  int64_t expected_entries; /* An estimate of the result's. */
};

/* The `result` of SpGEMM, whose `operand` is null. `compute` points it at CSR from 0, in which each
 * row's columns ascend. The plugin owns those arrays, and keeps them until the next `compute` or
 * `release`. Between calls, spbench overwrites the values. */
struct spbench_sparse_result {
  uint64_t size;
  int32_t keeps_structure; /* If set, compute only the values of the last result again. */
  int32_t offset_bits;     /* These arrive as the problem's `index_bits`, and may be 32 or 64. */
  int32_t index_bits;
  int32_t reserved;
  const void* row_offsets;
  const void* column_indices;
  void* values;
};

/* The `operand` of MTTKRP and TTMc. The result is row-major, with a row for each index of the
 * output mode. For MTTKRP, its element (i, c) is the sum, over the entries that have index i in
 * that mode, of the value times element c of the row that the entry selects in each other mode's
 * factor. For TTMc, row i is the sum of the value times the Kronecker product of those rows, in the
 * order of their modes. */
struct spbench_factors {
  uint64_t size;
  int32_t output_mode; /* From 0. */
  int32_t reserved;
  const void* const* matrices; /* For each mode: row-major, with `ranks[mode]` columns. */
};

/* What a plugin keeps and reports for one problem. It arrives zeroed, but for `size`. */
struct spbench_plan {
  uint64_t size;
  void* state;           /* The plugin's own. */
  uint64_t format_bytes; /* Set it if the matrix is kept in another form than the CSR. */
  char detail[256];      /* The choices made, for the record, as "block=4 prefetch=on". */
  char reason[256];      /* Why it declined or failed. */

  /* The first release lacks these. */
  int32_t index_bits; /* Set it if the columns are kept in another width than the CSR's. */
  int32_t reserved;
};

/* Each function is called from one thread. OpenMP is set to `threads` threads, which are pinned. */
struct spbench_plugin {
  uint64_t size;
  int32_t version;    /* SPBENCH_PLUGIN_VERSION */
  int32_t operations; /* It is given no others. */
  const char* about;  /* A version, recorded for spbench's own modules. May be null. */

  /* Timed as pack_ms. It never sees the operand. May be null. */
  int (*prepare)(const struct spbench_problem* problem, struct spbench_plan* plan);
  /* Timed as compute_ms. Every call must do all the work, and overwrite the whole result. */
  int (*compute)(const struct spbench_problem* problem, struct spbench_plan* plan,
                 const void* operand, void* result);
  /* Called once if `prepare` returned SPBENCH_OK. May be null. */
  void (*release)(struct spbench_plan* plan);
};

/* The one function that a plugin exports. */
__attribute__((visibility("default"))) const struct spbench_plugin* spbench_get_plugin(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-deprecated-headers, readability-identifier-naming) */

/* When spbench compiles a plugin, it defines these for the case. A library that is built beforehand
 * may define them itself, and should then decline any other case. 0 for the operation, k or
 * the order stands for any. */
#ifndef SPBENCH_OPERATION
#define SPBENCH_OPERATION 0
#endif
#ifndef SPBENCH_K
#define SPBENCH_K 0
#endif
#ifndef SPBENCH_ORDER
#define SPBENCH_ORDER 0
#endif
#ifndef SPBENCH_DTYPE
#define SPBENCH_DTYPE SPBENCH_F64
#endif
#ifndef SPBENCH_INDEX_BITS
#define SPBENCH_INDEX_BITS 32
#endif
#ifndef SPBENCH_LAYOUT
#define SPBENCH_LAYOUT SPBENCH_ROW_MAJOR
#endif
#ifndef SPBENCH_TRANSPOSE_B
#define SPBENCH_TRANSPOSE_B 0
#endif

#if SPBENCH_INDEX_BITS == 32
#define SPBENCH_INDEX int32_t
#else
#define SPBENCH_INDEX int64_t
#endif

#ifdef __cplusplus
#define SPBENCH_COMPLEX(real) std::complex<real> /* The plugin includes <complex>. */
#else
#define SPBENCH_COMPLEX(real) real _Complex
#endif

#if SPBENCH_DTYPE == SPBENCH_F64
#define SPBENCH_VALUE double
#elif SPBENCH_DTYPE == SPBENCH_F32
#define SPBENCH_VALUE float
#elif SPBENCH_DTYPE == SPBENCH_I64
#define SPBENCH_VALUE int64_t
#elif SPBENCH_DTYPE == SPBENCH_I32
#define SPBENCH_VALUE int32_t
#elif SPBENCH_DTYPE == SPBENCH_I16
#define SPBENCH_VALUE int16_t
#elif SPBENCH_DTYPE == SPBENCH_C128
#define SPBENCH_VALUE SPBENCH_COMPLEX(double)
#else
#define SPBENCH_VALUE SPBENCH_COMPLEX(float)
#endif

#endif
