#include <fmt/format.h>

#include <utility>

#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"

namespace spbench {

Prepared::Prepared(std::shared_ptr<State> state) : state_(std::move(state)) {}

const std::string& Prepared::format() const { return state_->format; }
const std::string& Prepared::variant() const { return state_->variant; }
const std::string& Prepared::detail() const { return state_->detail; }
int Prepared::threads() const { return state_->problem().threads; }
std::uint64_t Prepared::k() const { return state_->problem().k; }
Dtype Prepared::dtype() const { return state_->problem().dtype; }

std::shared_ptr<Prepared::State> api::prepare_state(const Tensor& tensor,
                                                    const Primitive& primitive,
                                                    const PrepareOptions& options,
                                                    const Problem& problem,
                                                    const FlattenOptions& flattening) {
  auto state = std::make_shared<Prepared::State>();
  on_own_thread(options.poll, options.threads, [&] {
    // A tensor's kernel takes the entries in any flattening.
    state->matrix =
        primitive.kind == SparseKind::tensor
            ? std::shared_ptr<const Matrix>(tensor.contents(), &tensor.contents()->matrix)
            : matrix_of(tensor, flattening);
    const Matrix& matrix = *state->matrix;
    try {
      const auto [kernel, format] =
          choose_kernel(primitive, primitive.name, matrix, tensor.dtype(), options, problem);
      verify(kernel);
      if (primitive.is_matrix_product) {
        state->product.emplace(kernel);
        state->flattening = flattening;
        state->compiler.emplace(options.compiler);
      }
      state->kernel = kernel;
      state->format = format->name;
    } catch (const OutOfMemory& error) {
      if (!primitive.is_matrix_product ||
          std::max(matrix.rows.count, matrix.columns.count) <= matrix.nnz())
        throw;
      throw ResourceError(fmt::format("{}; {} drops the empty rows and columns", error.what(),
                                      option_text("compact", "always")));
    }
    state->variant = state->kernel->variant.name;
    state->detail = state->kernel->detail();
  });
  return state;
}

}  // namespace spbench
