#include "measure/result_file.hpp"

#include <optional>
#include <vector>

#include "io/ktensor.hpp"
#include "mpi/entry_messages.hpp"
#include "tensor/flatten.hpp"

namespace spbench {
namespace {

void write_entries(const EntryView& view, bool is_reordered, ByteSink* sink, const Ranks& ranks) {
  if (is_reordered && !view.sizes.empty()) {
    const Matrix sorted =
        flatten(gather_tensor(view.sizes, view.is_complex, view.count, view.read), {});
    write_entry_lines(entries_of(sorted), *sink);
  } else if (sink != nullptr) {
    write_entry_lines(view, *sink);
  }
  mpi::collect_entries(view, ranks,
                       [&](const EntryView& later) { write_entry_lines(later, *sink); });
}

void write_model(const CaseResult& model, ByteSink* sink, const Ranks& ranks) {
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
    mpi::collect_entries(factor, ranks, add_rows);
    if (writer) writer->finish_factor();
  }
}

}  // namespace

void write_result(const CaseResult& result, ByteSink* sink, const Ranks& ranks) {
  if (result.weights.empty()) {
    for (const EntryView& part : result.parts)
      write_entries(part, result.is_reordered, sink, ranks);
  } else {
    write_model(result, sink, ranks);
  }
  if (sink != nullptr) sink->finish();
}

}  // namespace spbench
