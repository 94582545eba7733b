#include "bench/result_file.hpp"

#include "io/write_tensor.hpp"

namespace spbench {

void write_result(const Axis& rows, const Case& which, const ResultView& result, ByteSink& sink) {
  const Index k = which.problem.k;
  EntryView view{rows.sizes, rows.count * k, {}};
  if (which.problem.op == Op::spmm) view.sizes.push_back(k);
  view.read = [&](Range range, Entries& entries) {
    entries.coordinates.resize(view.sizes.size());
    entries.resize(range.size());
    for (std::size_t mode = 0; mode < entries.order(); ++mode) {
      Buffer<Index>& coordinates = entries.coordinates[mode];
      const bool is_row_mode = mode < rows.modes.size();
      for (Index i = 0; i < range.size(); ++i) {
        coordinates[i] = is_row_mode ? (range.begin + i) / k : (range.begin + i) % k;
      }
      if (is_row_mode) rows.look_up(mode, coordinates);
    }
    result.read(which.problem.dtype, range, entries);
  };
  write_entry_lines(view, sink);
  sink.finish();
}

}  // namespace spbench
