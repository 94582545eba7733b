#include "data/dense/operand_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "base/unsupported.hpp"
#include "data/dense/ktensor_operands.hpp"
#include "data/input/load.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/renumber.hpp"

namespace spbench {
namespace {

using Sizes = std::vector<Index>;

/// Finds the stored index of one side of the operand from some of a file's coordinates.
class SideFinder {
 public:
  SideFinder(const Axis& axis, Sizes sizes, std::size_t first_mode)
      : is_compacted_(axis.compacted), sizes_(std::move(sizes)), first_mode_(first_mode) {
    if (!is_compacted_) return;
    axis.read_logical({0, axis.count}, logical_);
    by_logical_ = in_order(axis.count);
    if (std::ranges::is_sorted(logical_)) return;
    std::ranges::sort(by_logical_, {}, [&](Index stored) { return logical_[stored]; });
  }

  /// `nowhere` if it is compacted away.
  Index find(const Entries& entries, Index i) const {
    Index index = 0;
    for (std::size_t mode = 0; mode < sizes_.size(); ++mode)
      index = index * sizes_[mode] + entries.coordinates[first_mode_ + mode][i];
    if (!is_compacted_) return index;
    const auto found = std::ranges::lower_bound(by_logical_, index, {},
                                                [&](Index stored) { return logical_[stored]; });
    return found != by_logical_.end() && logical_[*found] == index ? *found : nowhere;
  }

 private:
  bool is_compacted_;
  Sizes sizes_;
  std::size_t first_mode_;
  Buffer<Index> logical_;
  Buffer<Index> by_logical_;
};

class FileOperand : public OperandSource {
 public:
  FileOperand(std::string name, Matrix entries, bool shape_is_declared)
      : name_(std::move(name)),
        entries_(std::move(entries)),
        shape_is_declared_(shape_is_declared) {}

  bool is_complex() const override { return entries_.is_complex; }

  void check_shapes(std::span<const OperandSlot> slots) const override {
    if (slots.size() > 1) {
      throw InputError(fmt::format(
          "{}: --x gives one operand, and this operation has {}; use --fill, or a ktensor file",
          name_, slots.size()));
    }
    static_cast<void>(match_shape(slots.front()));
  }

  void write(const OperandSlot& slot, Index /*number*/, Dtype dtype, const Team& team,
             Bytes& target) const override {
    const auto [row_sizes, column_sizes] = match_shape(slot);
    const SideFinder rows(slot.rows(), row_sizes, 0);
    const SideFinder columns(slot.columns(), column_sizes, row_sizes.size());
    if (const auto value = find_misfit(dtype, entries_)) {
      throw Unsupported(
          fmt::format("{} cannot hold the value {} in {}", name_of(dtype), *value, name_));
    }
    fill_bytes(team, target, 0);
    const Index width = element_bytes(dtype);
    team.run_shares(entries_.nnz(), [&](Range own) {
      Entries batch;
      Buffer<std::byte> elements(batch_size * width);
      for_each_batch(own, [&](Range range) {
        entries_.read_entries(range, batch);
        store_elements(dtype, batch, elements.data());
        for (Index i = 0; i < batch.size(); ++i) {
          const Index row = rows.find(batch, i);
          const Index column = columns.find(batch, i);
          if (row == nowhere || column == nowhere) continue;
          std::copy_n(&elements[i * width], width,
                      target.as<std::byte>() + (row * slot.columns().count + column) * width);
        }
      });
    });
  }

 private:
  /// A file that declares no shape may stop short, since its last entries may be zeros.
  bool has_shape(const std::vector<Index>& sizes) const {
    return std::ranges::equal(entries_.sizes, sizes, [&](Index ours, Index wanted) {
      return shape_is_declared_ ? ours == wanted : ours <= wanted;
    });
  }

  /// The ways in which a file's modes may select an index of this side.
  std::vector<Sizes> spellings_of(const Axis& side) const {
    const auto logical = side.logical_size();
    if (!logical) throw InputError(name_ + ": --x cannot number more than 2^63 rows or columns");
    std::vector<Sizes> spellings{side.sizes, {*logical}};
    if (*logical == 1) spellings.emplace_back();
    return spellings;
  }

  /// The sizes of the file's modes that select a row of the operand, and of those for a column.
  std::pair<Sizes, Sizes> match_shape(const OperandSlot& slot) const {
    const auto joined = [](Sizes first, const Sizes& second) {
      first.insert(first.end(), second.begin(), second.end());
      return first;
    };
    for (const Sizes& rows : spellings_of(slot.rows())) {
      for (const Sizes& columns : spellings_of(slot.columns())) {
        // Too few dense columns are far likelier a forgotten --k than a column of zeros.
        if (has_shape(joined(rows, columns)) &&
            (slot.width().value_or(1) == 1 || entries_.sizes.back() == slot.width()))
          return {rows, columns};
      }
    }
    throw InputError(fmt::format(
        "{}: the operand is {}, but must be {}{}{}", name_, shape_text(entries_.sizes),
        shape_text(joined(slot.rows().sizes, slot.columns().sizes)),
        slot.width() ? fmt::format(", for --k {}", *slot.width()) : "", slot.shape_advice));
  }

  std::string name_;
  Matrix entries_;
  bool shape_is_declared_;
};

}  // namespace

std::unique_ptr<OperandSource> read_operand(const std::string& path, Observer& observer) {
  ReadSettings settings;
  settings.is_operand = true;
  LoadedTensor loaded = load_tensor(path, settings, observer);
  if (loaded.ktensor) return make_ktensor_operands(display_name(path), std::move(*loaded.ktensor));
  Matrix entries = flatten_input(path, std::move(loaded.tensor), {}, observer);
  for (const ValueArray* parts : {&entries.values, &entries.extras}) {
    if (const auto value = find_value(*parts, [](double v) { return !std::isfinite(v); })) {
      throw InputError(fmt::format("{}: an operand must be finite, and this one holds {}",
                                   display_name(path), *value));
    }
  }
  if (!loaded.shape_is_declared) {
    observer.on_note(fmt::format(
        "{}: read as {} and a value on each line; the operand is 0 everywhere except at these {}",
        display_name(path), counted(entries.order(), "index", "indices"),
        counted(entries.nnz(), "entry", "entries")));
  }
  return std::make_unique<FileOperand>(display_name(path), std::move(entries),
                                       loaded.shape_is_declared);
}

}  // namespace spbench
