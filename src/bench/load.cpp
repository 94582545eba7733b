#include "bench/load.hpp"

#include <fmt/format.h>

#include "collection/named_input.hpp"
#include "core/choices.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/file_names.hpp"
#include "io/read_tensor.hpp"
#include "tensor/entry_hash.hpp"
#include "tensor/flatten.hpp"

namespace spbench {
std::vector<FlattenOptions> list_flattenings(const RunOptions& options, std::size_t order) {
  if (!options.each_column_mode) return {options.flatten};
  std::vector<FlattenOptions> flattenings;
  for (const std::size_t mode : kept_modes(options.flatten, order)) {
    flattenings.push_back(options.flatten);
    flattenings.back().column_modes = {static_cast<int>(mode) + 1};
  }
  return flattenings;
}

LoadedTensor load_tensor(const std::string& path, const ReadSettings& settings,
                         Observer& observer) {
  LoadedTensor loaded = read_tensor_file(
      obtain_input(path, observer), settings, [&](Index done, std::optional<Index> total) {
        observer.on_load_progress(display_name(path), done, total);
      });
  for (const Remark& remark : loaded.remarks) {
    if (remark.kind == Remark::Kind::note) {
      observer.on_note(remark.text);
    } else {
      observer.on_warning(remark.text);
    }
  }
  return loaded;
}

Matrix flatten_input(const std::string& path, Tensor tensor, const FlattenOptions& options,
                     Observer& observer) {
  const std::size_t order = tensor.order();
  Matrix matrix = blaming(path, [&] { return flatten(std::move(tensor), options); });
  if (matrix.merged_duplicates > 0) {
    observer.on_note(fmt::format(
        "{}: {}{}: {} (--duplicates {})", display_name(path),
        counted(matrix.merged_duplicates, "duplicate entry", "duplicate entries"),
        matrix.order() < order ? " under --modes" : "",
        options.duplicates == Duplicates::sum ? "summed" : "dropped", name_of(options.duplicates)));
  }
  return matrix;
}

void for_each_flattening(const std::string& path, const RunOptions& options, Observer& observer,
                         const std::function<void(const LoadedMatrix&)>& visit,
                         const WantsFlattening& wants) {
  // A download is no part of the load.
  obtain_input(path, observer);
  const Stopwatch load_time;
  LoadedTensor loaded = load_tensor(path, {options.read}, observer);
  const double load_ms = load_time.elapsed_ms();

  const std::size_t order = loaded.tensor.order();
  auto flattenings = blaming(path, [&] { return list_flattenings(options, order); });
  if (wants)
    std::erase_if(flattenings, [&](const FlattenOptions& one) { return !wants(one, order); });
  Observer silent;
  for (const FlattenOptions& flattening : flattenings) {
    Tensor tensor = &flattening == &flattenings.back()
                        ? std::move(loaded.tensor)
                        : blaming(path, [&] { return loaded.tensor; });
    const Stopwatch flatten_time;
    // Every flattening has the same duplicates, and one note is enough.
    Matrix matrix = flatten_input(path, std::move(tensor), flattening,
                                  &flattening == &flattenings.front() ? observer : silent);
    const double flatten_ms = flatten_time.elapsed_ms();
    blaming(path, [&] { replace_values(matrix, flattening.values, options.seed); });
    visit({std::move(matrix), flattening, loaded.dialect, load_ms, flatten_ms});
  }
}

}  // namespace spbench
