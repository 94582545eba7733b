#include "spbench/tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "api/array_checks.hpp"
#include "api/own_thread.hpp"
#include "api/tensor_data.hpp"
#include "base/choices.hpp"
#include "base/interruption.hpp"
#include "base/system/parallel.hpp"
#include "data/input/load.hpp"
#include "data/io/text/numbers.hpp"
#include "data/tensor/axes.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench {
namespace {

/// Fills `target` with every `step`-th index from position `first` on. A negative index becomes a
/// huge one, so that one comparison refuses both kinds.
void read_indices(const Indices& indices, Index first, Index step, std::span<Index> target) {
  const auto read_as = [&]<class T>(T) {
    const auto* all = static_cast<const T*>(indices.data);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number, and must keep its sign.
    for (Index i = 0; i < target.size(); ++i) target[i] = static_cast<Index>(all[first + i * step]);
  };
  with_unsigned(indices.bytes_each, [&]<class T>(T zero) {
    return indices.is_signed ? read_as(std::make_signed_t<T>{}) : read_as(zero);
  });
}

void require_indices(std::string_view name, const Indices& indices, Index count) {
  if (indices.size != count) {
    throw InputError(
        fmt::format("{} has {} elements, but must have {}", name, indices.size, count));
  }
  if (count > 0 && indices.data == nullptr)
    throw InputError(fmt::format("{} is a null pointer", name));
}

void require_shape(const std::vector<Index>& shape) {
  if (shape.empty() || shape.size() > max_order)
    throw InputError(
        fmt::format("a tensor has 1 to {} modes, and not {}", max_order, shape.size()));
  if (std::ranges::max(shape) > largest_index)
    throw InputError("the size of a mode must be below 2^63");
}

void require_in_range(const Entries& entries, Index first_entry, const std::vector<Index>& shape) {
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    const Buffer<Index>& indices = entries.coordinates[mode];
    const auto outside = std::ranges::find_if(indices, [&](Index i) { return i >= shape[mode]; });
    if (outside == indices.end()) continue;
    throw InputError(fmt::format(
        "entry {} has the index {} in mode {}, whose size is {}; all of these count from 0",
        first_entry + static_cast<Index>(outside - indices.begin()),
        static_cast<std::int64_t>(*outside), mode, shape[mode]));
  }
}

/// `read` gives the indices in one mode of the entries from `first` on.
using ReadMode = std::function<void(std::size_t mode, Index first, std::span<Index> indices)>;

Tensor from_arrays(std::vector<Index> shape, ConstArray values, const Poll& poll,
                   const ReadMode& read) {
  require_shape(shape);
  api::require_array("values", values, values.dtype, values.size);
  const auto read_entries = [&](Range range, Entries& entries) {
    const Index skipped_bytes = range.begin * element_bytes(values.dtype);
    load_elements(values.dtype, static_cast<const std::byte*>(values.data) + skipped_bytes,
                  range.size(), entries);
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
      entries.coordinates[mode].resize(range.size());
      read(mode, range.begin, entries.coordinates[mode]);
    }
    require_in_range(entries, range.begin, shape);
  };
  Matrix matrix;
  api::on_own_thread(poll, 0, [&] {
    matrix = flatten(gather_tensor(shape, is_complex(values.dtype), values.size, read_entries), {});
  });
  return Tensor(std::make_shared<Tensor::Data>(Tensor::Data{std::move(matrix), values.dtype}));
}

Tensor from_coords(Indices coords, ConstArray values, std::vector<Index> shape, const Poll& poll) {
  const std::size_t order = shape.size();
  require_shape(shape);
  require_indices("coords", coords, values.size * order);
  return from_arrays(std::move(shape), values, poll,
                     [&](std::size_t mode, Index first, std::span<Index> indices) {
                       read_indices(coords, first * order + mode, order, indices);
                     });
}

/// Keeps the remarks on a file, and stops its loading when asked to.
class RemarkKeeper : public Observer {
 public:
  explicit RemarkKeeper(Tensor::Data& data) : data_(data) {}

  void on_note(const std::string& text) override { data_.notes.push_back(text); }
  void on_warning(const std::string& text) override { data_.warnings.push_back(text); }
  void on_load_progress(const std::string& /*input*/, std::uint64_t /*bytes_read*/,
                        std::optional<std::uint64_t> /*total_bytes*/) override {
    stop_if_asked(token_);
  }
  void on_download_progress(const std::string& /*file*/, std::uint64_t /*bytes_held*/,
                            std::optional<std::uint64_t> /*total_bytes*/) override {
    stop_if_asked(token_);
  }

 private:
  Tensor::Data& data_;
  std::stop_token token_ = own_stop_token();
};

}  // namespace

Tensor::Tensor(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Tensor::Tensor(Indices coords, ConstArray values, std::vector<std::uint64_t> shape,
               const Poll& poll)
    : Tensor(from_coords(coords, values, std::move(shape), poll)) {}

Tensor Tensor::from_coo(std::uint64_t rows, std::uint64_t cols, Indices row_indices,
                        Indices col_indices, ConstArray values, const Poll& poll) {
  require_indices("row_indices", row_indices, values.size);
  require_indices("col_indices", col_indices, values.size);
  return from_arrays({rows, cols}, values, poll,
                     [&](std::size_t mode, Index first, std::span<Index> indices) {
                       read_indices(mode == 0 ? row_indices : col_indices, first, 1, indices);
                     });
}

Tensor Tensor::from_csr(std::uint64_t rows, std::uint64_t cols, Indices row_offsets,
                        Indices col_indices, ConstArray values, const Poll& poll) {
  require_shape({rows, cols});
  require_indices("row_offsets", row_offsets, rows + 1);
  require_indices("col_indices", col_indices, values.size);
  std::vector<Index> offsets(rows + 1);
  read_indices(row_offsets, 0, 1, offsets);
  if (offsets.front() != 0 || offsets.back() != values.size || !std::ranges::is_sorted(offsets)) {
    throw InputError(fmt::format(
        "the row offsets must start at 0, never fall, and end at the number of values, which is {}",
        values.size));
  }
  const auto read = [&](std::size_t mode, Index first, std::span<Index> indices) {
    if (mode == 1) return read_indices(col_indices, first, 1, indices);
    Index row = first_where({0, rows}, [&](Index one) { return offsets[one + 1] > first; });
    for (Index i = 0; i < indices.size(); ++i) {
      while (offsets[row + 1] <= first + i) ++row;
      indices[i] = row;
    }
  };
  return from_arrays({rows, cols}, values, poll, read);
}

const std::vector<std::uint64_t>& Tensor::shape() const { return data_->matrix.sizes; }
std::uint64_t Tensor::nnz() const { return data_->matrix.nnz(); }
Dtype Tensor::dtype() const { return data_->dtype; }
const std::vector<std::string>& Tensor::notes() const { return data_->notes; }
const std::vector<std::string>& Tensor::warnings() const { return data_->warnings; }

void Tensor::copy_to(std::span<std::int64_t> coords, Array values, const Poll& poll) const {
  const Matrix& matrix = data_->matrix;
  const std::size_t modes = order();
  api::require_array("coords", coords, Dtype::i64, nnz(), modes);
  api::require_array("values", api::for_reading(values), values.dtype, nnz());
  const auto copy_batch = [&](Range range, Entries& entries) {
    matrix.read_entries(range, entries);
    for (std::size_t mode = 0; mode < modes; ++mode) {
      for (Index i = 0; i < range.size(); ++i) {
        coords[(range.begin + i) * modes + mode] =
            static_cast<std::int64_t>(entries.coordinates[mode][i]);
      }
    }
    const Index skipped_bytes = range.begin * element_bytes(values.dtype);
    store_elements(values.dtype, entries, static_cast<std::byte*>(values.data) + skipped_bytes);
  };
  api::on_own_thread(poll, 0, [&] {
    if (const auto value = find_misfit(values.dtype, matrix))
      throw InputError(fmt::format("{} cannot hold the value {}", name_of(values.dtype), *value));
    parallel_ranges(nnz(), piece_size, [&](Range piece) {
      Entries entries;
      for_each_batch(piece, [&](Range range) { copy_batch(range, entries); });
    });
  });
}

Tensor load(const std::string& path, const LoadOptions& options) {
  auto data = std::make_shared<Tensor::Data>(Tensor::Data{{}, Dtype::f64});
  api::on_own_thread(options.poll, 0, [&] {
    RemarkKeeper remarks(*data);
    FlattenOptions flattening;
    flattening.duplicates = options.duplicates;
    data->matrix =
        flatten_input(path, load_tensor(path, {options.read}, remarks).tensor, flattening, remarks);
    const Matrix& matrix = data->matrix;
    const bool has_long_integers =
        !matrix.is_complex && matrix.extras.size() > 0 && !find_misfit(Dtype::i64, matrix);
    data->dtype = has_long_integers ? Dtype::i64 : usual_dtype(matrix.is_complex);
    memory::trim();
  });
  return Tensor(std::move(data));
}

std::shared_ptr<const Matrix> api::matrix_of(const Tensor& tensor, FlattenOptions options) {
  const Matrix& own = tensor.contents()->matrix;
  if (options.compaction == Compaction::automatic && own.order() == 2)
    options.compaction = Compaction::never;
  const auto is_as_asked = [&](const Axis& axis) {
    return axis.compacted == is_compacted(axis, own.nnz(), options.compaction);
  };
  const bool has_last_column = options.column_modes.empty() ||
                               options.column_modes == std::vector{static_cast<int>(own.order())};
  if (has_last_column && !options.transpose && is_as_asked(own.rows) && is_as_asked(own.columns))
    return {tensor.contents(), &own};
  const auto read = [&](Range range, Entries& entries) { own.read_entries(range, entries); };
  return std::make_shared<Matrix>(
      flatten(gather_tensor(own.sizes, own.is_complex, own.nnz(), read), options));
}

void api::require_mode(std::int64_t mode, std::size_t order) {
  if (mode >= 0 && static_cast<std::size_t>(mode) < order) return;
  throw InputError(
      fmt::format("there is no mode {}; the tensor has modes 0 to {}", mode, order - 1));
}

}  // namespace spbench
