#include "cli/tools/convert.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/tools/key_maps.hpp"
#include "data/collection/named_input.hpp"
#include "data/io/write/write_tensor.hpp"
#include "data/tensor/entry_hash.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench {
namespace {

FileForm choose_form(const std::string& output) {
  if (output == "-") return FileForm::frostt;
  if (const auto form = form_of(output)) return *form;
  throw InputError(fmt::format("{}: the name must end in {}", output, writable_extensions()));
}

EntryView as_stored_matrix(const Matrix& matrix) {
  return {
      {matrix.rows.count, matrix.columns.count}, matrix.nnz(), [&](Range range, Entries& entries) {
        entries.coordinates.resize(2);
        matrix.read_row_ids(range, entries.coordinates[0]);
        matrix.column_ids.read(range, entries.coordinates[1]);
        matrix.read_numbers(range, entries);
      }};
}

/// Numbers rows and columns logically, which needs no memory for the empty ones.
EntryView as_logical_matrix(const Matrix& matrix) {
  const auto rows = matrix.rows.logical_size();
  const auto columns = matrix.columns.logical_size();
  if (!rows || !columns || std::max(*rows, *columns) > INT64_MAX) {
    throw InputError(
        "the flattened indices would pass 2^63, so empty rows and columns must be dropped; leave "
        "out '--compact never'");
  }
  return {{*rows, *columns}, matrix.nnz(), [&](Range range, Entries& entries) {
            Entries full;
            matrix.read_entries(range, full);
            entries.coordinates.assign(2, Buffer<Index>(range.size(), 0));
            for (const Axis* axis : {&matrix.rows, &matrix.columns}) {
              Buffer<Index>& ids = entries.coordinates[axis == &matrix.rows ? 0 : 1];
              for (const std::size_t mode : axis->modes) {
                for (Index i = 0; i < ids.size(); ++i) {
                  ids[i] = ids[i] * matrix.sizes[mode] + full.coordinates[mode][i];
                }
              }
            }
            matrix.read_numbers(range, entries);
          }};
}

/// True if a reader that infers each size from the largest index would get the shape right.
bool entries_imply_shape(const EntryView& view) {
  std::vector<Index> extents(view.sizes.size(), 0);
  Entries entries;
  for (Index end = view.count; end > 0 && extents != view.sizes; end -= entries.size()) {
    view.read({end - std::min(end, batch_size), end}, entries);
    for (std::size_t mode = 0; mode < extents.size(); ++mode) {
      extents[mode] = std::max(extents[mode], std::ranges::max(entries.coordinates[mode]) + 1);
    }
  }
  if (view.sizes.size() == 1 && view.count == 2) {
    // The lines "2 0" and "3 3" would declare an empty matrix.
    view.read({0, 1}, entries);
    if (entries.coordinates[0][0] == 1 && entries.values[0] == 0) return false;
  }
  return view.count > 0 && extents == view.sizes;
}

void write_shape_header(const EntryView& view, const ConvertOptions& options, ByteSink& sink,
                        Observer& observer) {
  if (options.header != ShapeHeader::always) {
    if (entries_imply_shape(view)) return;
    const std::string shape = shape_text(view.sizes);
    if (options.header == ShapeHeader::never) {
      return observer.on_warning(fmt::format(
          "the shape cannot be inferred from the entries, so read the file with --dims {}", shape));
    }
    observer.on_note(
        fmt::format("the shape {} cannot be inferred from the entries, so two header lines declare "
                    "it; to leave them out, pass '--header never'",
                    shape));
  }
  write_extended_header(view, sink);
}

void warn_of_rounding(const Matrix& matrix, FileForm form, Observer& observer) {
  if (matrix.is_complex || matrix.extras.size() == 0) return;
  if (form == FileForm::splatt)
    observer.on_warning("a SPLATT file holds reals, so integers above 2^53 are rounded");
  if (form == FileForm::npz && find_misfit(Dtype::i64, matrix))
    observer.on_warning("a .npz file has one type of value, so integers above 2^53 are rounded");
}

void write_converted(RawTensor tensor, FileForm form, const ConvertOptions& options, ByteSink& sink,
                     Observer& observer) {
  const LoadSettings& input = options.load;
  FlattenOptions flattening = input.flatten;
  const bool is_matrix = kept_modes(flattening, tensor.order()).size() == 2;
  const bool flattens = !flattening.column_modes.empty() || flattening.transpose ||
                        (form == FileForm::matrix_market && !is_matrix) ||
                        (is_matrix && flattening.compaction == Compaction::always);
  // A matrix keeps its indices unless told otherwise; a flattened tensor is numbered as for `run`.
  const bool keeps_indices = flattening.compaction == Compaction::never ||
                             (is_matrix && flattening.compaction == Compaction::automatic);
  if (keeps_indices) flattening.compaction = Compaction::automatic;
  Matrix matrix = flatten_input(options.input, std::move(tensor), flattening, observer);
  replace_values(matrix, flattening.values, input.seed);

  EntryView view = !flattens       ? entries_of(matrix)
                   : keeps_indices ? as_logical_matrix(matrix)
                                   : as_stored_matrix(matrix);
  view.is_complex = matrix.is_complex;
  warn_of_rounding(matrix, form, observer);
  if (flattens) {
    const bool renumbers = !keeps_indices && (matrix.rows.compacted || matrix.columns.compacted);
    observer.on_note(fmt::format(
        "flattened {} to {}{}", shape_text(matrix.sizes), shape_text(view.sizes),
        renumbers ? ", dropping empty rows or columns (to keep them, pass '--compact never')"
                  : ""));
  }
  if (form == FileForm::frostt && !view.is_complex)
    write_shape_header(view, options, sink, observer);
  write_tensor(view, form, sink);
}

/// Each of these would leave indices that the files of keys do not describe.
void check_table_options(const ConvertOptions& options, FileForm form) {
  const ReadOptions& read = options.load.read;
  const FlattenOptions& flatten = options.load.flatten;
  if (options.output == "-")
    throw InputError("--columns writes the keys in files beside OUT, so OUT cannot be -");
  if (!flatten.modes.empty() || !flatten.column_modes.empty() || flatten.transpose ||
      !read.dims.empty() || read.base || read.dialect != Dialect::automatic) {
    throw InputError(
        "--columns alone sets the modes, so it excludes --modes, --col-modes, --transpose-a, "
        "--dims, --base and --dialect");
  }
  if (form == FileForm::matrix_market && options.table.modes.size() != 2)
    throw InputError(options.output +
                     ": .mtx holds a matrix, so give two columns; .tns takes any number");
}

void convert_table(const ConvertOptions& options, FileForm form, Observer& observer) {
  check_table_options(options, form);
  const LoadSettings& input = options.load;
  const std::string& path = options.input;
  ByteSink sink(options.output);
  KeyMaps maps(options.output, options.table.modes.size());
  for (const std::string& map : maps.paths()) refuse_overwriting(map, locate_input(path));
  ReadSettings settings;
  settings.table = options.table;
  LoadedTensor loaded = load_tensor(path, settings, observer);
  maps.write(loaded.keys, observer);
  Matrix matrix = blaming(path, [&] { return flatten(std::move(loaded.tensor), input.flatten); });
  replace_values(matrix, input.flatten.values, input.seed);
  warn_of_rounding(matrix, form, observer);
  const EntryView view = entries_of(matrix);
  if (form == FileForm::frostt) write_shape_header(view, options, sink, observer);
  write_tensor(view, form, sink);
  sink.finish();
  maps.publish();
  observer.on_note(fmt::format("{} gave {} in the shape {}; the keys are in {}",
                               counted(loaded.listed_entries, "row", "rows"),
                               counted(view.count, "entry", "entries"), shape_text(view.sizes),
                               fmt::join(maps.paths(), ", ")));
}

}  // namespace

void convert(const ConvertOptions& options, Observer& observer) {
  const LoadSettings& input = options.load;
  if (input.each_column_mode)
    throw InputError(
        "'--col-modes each' gives several matrices, but convert writes only one file; name the "
        "column modes instead");
  const FileForm form = choose_form(options.output);
  refuse_overwriting(options.output, locate_input(options.input));
  if (!options.table.modes.empty()) return convert_table(options, form, observer);
  if (!options.table.value.empty())
    throw InputError("--value names a column of a table, so it needs --columns");
  if (!options.table.date_formats.empty())
    throw InputError("--date-format is for the dates in a table, so it needs --columns");
  ByteSink sink(options.output);
  write_converted(load_tensor(options.input, {input.read}, observer).tensor, form, options, sink,
                  observer);
  sink.finish();
}

}  // namespace spbench
