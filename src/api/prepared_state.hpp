#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "backends/cpu/prepared_kernel.hpp"
#include "dense/dense_form.hpp"
#include "spbench/prepare.hpp"

namespace spbench {

/// A dense matrix in a kernel's own numbering of the rows. Only the format `levels` has one.
struct RenumberedRows {
  DenseForm form;
  Bytes elements;
};

struct Prepared::State {
  std::shared_ptr<const Matrix> matrix;
  std::shared_ptr<PackedMatrix> packed;
  std::shared_ptr<PreparedKernel> kernel;
  std::string format;
  std::string variant;
  std::string detail;
  std::optional<RenumberedRows> operand;
  std::optional<RenumberedRows> result;
  std::mutex turn;  ///< A call uses the kernel's scratch space.

  const Problem& problem() const { return packed->problem(); }
};

namespace api {

/// Chooses, packs, compiles and checks the kernel. `run` has the operation's own options.
std::shared_ptr<Prepared::State> prepare_kernel(const Tensor& tensor, Op op,
                                                const PrepareOptions& options, RunOptions run,
                                                const FlattenOptions& flattening = {});

}  // namespace api
}  // namespace spbench
