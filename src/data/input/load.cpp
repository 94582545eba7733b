#include "data/input/load.hpp"

#include <fmt/format.h>

#include "base/choices.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/collection/named_input.hpp"
#include "data/generate/frostt_model.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/read_tensor.hpp"
#include "data/mpi/own_rows.hpp"
#include "data/tensor/entry_hash.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench {
namespace {

void note_duplicates(const std::string& path, Index count, bool is_projected, Duplicates policy,
                     Observer& observer) {
  if (count == 0) return;
  observer.on_note(fmt::format("{}: {}{}: {} ({})", display_name(path),
                               counted(count, "duplicate entry", "duplicate entries"),
                               is_projected ? " under --modes" : "",
                               policy == Duplicates::sum ? "summed" : "dropped",
                               option_text("duplicates", name_of(policy))));
}

}  // namespace

std::vector<FlattenOptions> list_flattenings(const LoadSettings& options, std::size_t order) {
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
  std::string file = settings.processes->is_first() ? obtain_input(path, observer) : "";
  settings.processes->broadcast(file);
  LoadedTensor loaded =
      read_tensor_file(file, settings, [&](Index done, std::optional<Index> total) {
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

Matrix flatten_input(const std::string& path, RawTensor tensor, const FlattenOptions& options,
                     Observer& observer) {
  const std::size_t order = tensor.order();
  Matrix matrix = blaming(path, [&] { return flatten(std::move(tensor), options); });
  note_duplicates(path, matrix.merged_duplicates, matrix.order() < order, options.duplicates,
                  observer);
  return matrix;
}

void for_each_flattening(const std::string& path, const LoadSettings& options, Observer& observer,
                         const std::function<void(LoadedMatrix&)>& visit,
                         const WantsFlattening& wants) {
  const Processes& processes = processes_for(options.mpi);
  ReadSettings settings{options.read};
  settings.processes = &processes;
  // A download is no part of the load.
  if (processes.is_first()) obtain_input(path, observer);
  processes.wait_for_all();
  const Stopwatch load_time;
  LoadedTensor loaded = load_tensor(path, settings, observer);
  const double load_ms = processes.max(load_time.elapsed_ms());

  const bool is_model = is_frostt_model(loaded.tensor, processes.sum(loaded.tensor.entry_count()));
  const bool is_synthetic = processes.sum(is_model ? 1 : 0) > 0;
  const std::size_t order = loaded.tensor.order();
  auto flattenings = blaming(path, [&] { return list_flattenings(options, order); });
  if (wants)
    std::erase_if(flattenings, [&](const FlattenOptions& one) { return !wants(one, order); });
  for (const FlattenOptions& flattening : flattenings) {
    RawTensor tensor = &flattening == &flattenings.back()
                           ? std::move(loaded.tensor)
                           : blaming(path, [&] { return loaded.tensor; });
    const Stopwatch flatten_time;
    LoadedMatrix flat{{}, flattening, loaded.dialect, load_ms, 0, std::nullopt, is_synthetic};
    blaming(path, [&] {
      if (!options.mpi) {
        flat.matrix = flatten(std::move(tensor), flattening);
        return;
      }
      flat.matrix =
          mpi::flatten_own_rows(std::move(tensor), loaded.block_numbers, flattening, processes);
      flat.partition.emplace(flat.matrix, flattening.compaction, processes);
    });
    flat.flatten_ms = processes.max(flatten_time.elapsed_ms());
    // Every flattening has the same duplicates, and one note is enough.
    if (&flattening == &flattenings.front()) {
      note_duplicates(path, processes.sum(flat.matrix.merged_duplicates),
                      flat.matrix.order() < order, flattening.duplicates, observer);
    }
    blaming(path, [&] { replace_values(flat.matrix, flattening.values, options.seed); });
    // What loading has freed would otherwise stay resident, outside the budget.
    memory::trim();
    visit(flat);
  }
}

}  // namespace spbench
