#include "bench/measure/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "data/io/dialects/ktensor.hpp"
#include "data/io/write/write_numpy.hpp"
#include "data/mpi/entry_messages.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench {
namespace {

void write_entries(const EntryView& view, bool is_reordered, ByteSink* sink,
                   const Processes& processes) {
  if (is_reordered && !view.sizes.empty()) {
    const Matrix sorted =
        flatten(gather_tensor(view.sizes, view.is_complex, view.count, view.read), {});
    write_entry_lines(entries_of(sorted), *sink);
  } else if (sink != nullptr) {
    write_entry_lines(view, *sink);
  }
  mpi::collect_entries(view, processes,
                       [&](const EntryView& later) { write_entry_lines(later, *sink); });
}

void write_model(const CaseResult& model, ByteSink* sink, const Processes& processes) {
  std::vector<Index> sizes;
  for (const EntryView& factor : model.parts) sizes.push_back(factor.sizes.front());
  std::optional<KtensorWriter> writer;
  if (sink != nullptr) writer.emplace(*sink, sizes, model.weights);
  const auto add_rows = [&](const EntryView& rows) {
    if (writer) writer->add_rows(rows);
  };
  for (const EntryView& factor : model.parts) {
    if (writer) writer->start_factor();
    add_rows(factor);
    mpi::collect_entries(factor, processes, add_rows);
    if (writer) writer->finish_factor();
  }
}

void write_tucker_model(const CaseResult& model, ByteSink* sink, const Processes& processes) {
  std::vector<NamedArray> arrays{{"core", {}, model.core}};
  for (const EntryView& factor : model.parts) {
    arrays.front().shape.push_back(factor.sizes.back());
    Buffer<double> whole;
    if (processes.is_first()) {
      memory::require(static_cast<double>(factor.sizes.front()) *
                          static_cast<double>(factor.sizes.back() * sizeof(double)),
                      "a whole factor");
      whole.assign(factor.sizes.front() * factor.sizes.back(), 0);
      scatter_entries(factor, whole);
    }
    mpi::collect_entries(factor, processes,
                         [&](const EntryView& later) { scatter_entries(later, whole); });
    complete_columns(whole, factor.sizes.back());
    arrays.push_back({fmt::format("factor_{}", arrays.size()), factor.sizes, std::move(whole)});
  }
  if (sink != nullptr) write_dense_npz(arrays, *sink);
}

/// Every part and every process's share, on the first process. A single number gets one mode of
/// size 1.
RawTensor collect_tensor(const CaseResult& result, const Processes& processes) {
  const EntryView& first = result.parts.front();
  RawTensor whole{
      std::vector<Index>(std::max<std::size_t>(first.sizes.size(), 1), 1), {}, first.is_complex};
  const auto add = [&](const EntryView& view) {
    const auto read = [&](Range range, Entries& entries) {
      entries.coordinates.resize(view.sizes.size());
      view.read(range, entries);
      if (view.sizes.empty()) entries.coordinates.emplace_back(entries.size(), 0);
    };
    std::ranges::move(gather_tensor(whole.sizes, whole.is_complex, view.count, read).blocks,
                      std::back_inserter(whole.blocks));
  };
  for (const EntryView& part : result.parts) {
    for (std::size_t mode = 0; mode < part.sizes.size(); ++mode)
      whole.sizes[mode] = std::max(whole.sizes[mode], part.sizes[mode]);
    if (processes.is_first()) add(part);
    mpi::collect_entries(part, processes, add);
  }
  return whole;
}

void write_for_numpy(const CaseResult& result, ByteSink* sink, const Processes& processes) {
  RawTensor whole = collect_tensor(result, processes);
  if (sink == nullptr) return;
  const Matrix sorted = flatten(std::move(whole), {});
  EntryView view = entries_of(sorted);
  if (!is_npy(sink->path())) return write_tensor(view, FileForm::npz, *sink);
  if (result.parts.front().sizes.empty()) view.sizes.clear();
  write_dense_npy(view, result.dtype, *sink);
}

}  // namespace

void require_name_for(ResultForm form, const std::string& path) {
  if (form == ResultForm::cp_model && is_for_numpy(path))
    throw InputError(
        "for cp and cp-apr, --write-result writes a ktensor, which is text; end its name in .txt");
  if (form == ResultForm::tucker_model && (!is_for_numpy(path) || is_npy(path)))
    throw InputError(
        "for tucker, --write-result writes the core and the factors as NumPy's arrays; end its "
        "name in .npz");
}

void write_result(const CaseResult& result, ByteSink* sink, const Processes& processes) {
  if (sink != nullptr)
    require_name_for(!result.core.empty()      ? ResultForm::tucker_model
                     : !result.weights.empty() ? ResultForm::cp_model
                                               : ResultForm::entries,
                     sink->path());
  const bool writes_arrays = sink != nullptr && is_for_numpy(sink->path());
  if (!result.core.empty()) {
    write_tucker_model(result, sink, processes);
  } else if (processes.max(writes_arrays ? 1 : 0) == 1) {
    write_for_numpy(result, sink, processes);
  } else if (result.weights.empty()) {
    for (const EntryView& part : result.parts)
      write_entries(part, result.is_reordered, sink, processes);
  } else {
    write_model(result, sink, processes);
  }
  if (sink != nullptr) sink->finish();
}

}  // namespace spbench
