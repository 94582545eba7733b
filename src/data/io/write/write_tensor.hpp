#pragma once

#include <functional>
#include <vector>

#include "data/io/bytes/byte_sink.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// Entries to be written, wherever they are kept.
struct EntryView {
  std::vector<Index> sizes;
  Index count = 0;
  std::function<void(Range, Entries&)> read;  ///< Called from several threads.
  bool is_complex = false;
};

/// With their coordinates in every kept mode.
inline EntryView entries_of(const Matrix& matrix) {
  return {matrix.sizes, matrix.nnz(),
          [&](Range range, Entries& entries) { matrix.read_entries(range, entries); },
          matrix.is_complex};
}

/// One line an entry: coordinates from 1, then the shortest decimal that reads back as the value,
/// or as each of its two parts.
void write_entry_lines(const EntryView& view, ByteSink& sink);

/// The extended dialect's two lines: the order and the count, then the sizes.
void write_extended_header(const EntryView& view, ByteSink& sink);

/// For .npz the entries must be sorted. Throws InputError if the form cannot hold the entries.
void write_tensor(const EntryView& view, FileForm form, ByteSink& sink);

/// One mistyped count should not fill the disk. Throws ResourceError.
void require_disk_space(const EntryView& view, const std::string& path);

}  // namespace spbench
