#include "measure/result_file.hpp"

#include "mpi/entry_messages.hpp"
#include "tensor/flatten.hpp"

namespace spbench {

void write_result(const CaseResult& result, ByteSink* sink, const Ranks& ranks) {
  const EntryView& view = result.entries;
  if (result.is_reordered && !view.sizes.empty()) {
    const Matrix sorted =
        flatten(gather_tensor(view.sizes, view.is_complex, view.count, view.read), {});
    write_entry_lines(entries_of(sorted), *sink);
  } else if (sink != nullptr) {
    write_entry_lines(view, *sink);
  }
  mpi::collect_entries(view, ranks,
                       [&](const EntryView& later) { write_entry_lines(later, *sink); });
  if (sink != nullptr) sink->finish();
}

}  // namespace spbench
