// What a storage format gives the rest of the program.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/team.hpp"
#include "formats/kernel/abi.hpp"
#include "spbench/error.hpp"
#include "tensor/matrix.hpp"

namespace spbench {

/// A case that cannot run. Its message becomes the record's reason.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// All that packing knows of a case. The operand is no part of it.
struct Problem {
  Dtype dtype = Dtype::f64;
  Index k = 1;  ///< 1 for SpMV.
  IndexWidth index_width = IndexWidth::automatic;
  int threads = 1;
  /// The data caches to tune for, from L1 up.
  std::vector<Index> cache_bytes = Topology::current().cache_bytes;
};

/// The kernel that multiplies from a packed matrix.
struct KernelCode {
  std::string header;  ///< As it would be included, such as "formats/csr/rows.kernel.hpp".
  std::string type;    ///< An instance of a template there, with a static member `phases`.
  const kernel::Phases* built_in = nullptr;  ///< If set, there is nothing to compile.
};

struct Schedule {
  std::vector<kernel::Cut> cuts;  ///< One more than there are threads.
  Index scratch_bytes = 0;
};

class PackedMatrix {
 public:
  PackedMatrix() = default;
  virtual ~PackedMatrix() = default;
  PackedMatrix(const PackedMatrix&) = delete;
  PackedMatrix& operator=(const PackedMatrix&) = delete;

  /// What the kernel receives as `Arguments::matrix`.
  virtual const void* view() const = 0;
  virtual Index bytes() const = 0;
  virtual int index_bits() const = 0;
  /// The choices made, as "values=u8 columns=u16".
  virtual std::string detail() const = 0;
  virtual KernelCode code() const = 0;
  virtual Schedule schedule() const = 0;
};

struct Variant {
  std::string_view name;  ///< Unique among all formats.
  std::string_view summary;
  /// Each thread should write the arrays that it will read, which places them on a NUMA machine.
  /// The matrix outlives the result.
  std::function<std::unique_ptr<PackedMatrix>(const Matrix&, const Problem&, const Team&)> pack;
  bool serial = false;
  bool built_in = false;  ///< Runs without a compiler.
};

struct Format {
  std::string_view name;
  std::string_view summary;
  bool in_default_sweep = false;
  /// What packing will allocate. Throws Unsupported if the format cannot hold the matrix.
  Index (*bytes_needed)(const Matrix&, const Problem&) = nullptr;
  std::vector<Variant> variants;  ///< The usual one first.
};

}  // namespace spbench
