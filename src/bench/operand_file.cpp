#include "bench/operand_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/load.hpp"
#include "core/choices.hpp"
#include "core/text.hpp"
#include "io/file_names.hpp"

namespace spbench {
namespace {

class FileOperand : public Operand {
 public:
  FileOperand(std::string name, Matrix entries, bool shape_is_declared)
      : name_(std::move(name)),
        entries_(std::move(entries)),
        shape_is_declared_(shape_is_declared) {}

  bool is_complex() const override { return entries_.is_complex; }

  void check_shape(const Axis& columns, Op op, Index k) const override {
    static_cast<void>(match_shape(columns, op, k));
  }

  void write(const Axis& columns, const Problem& problem, const Team& team,
             Bytes& target) const override {
    const std::vector<Index> sizes = match_shape(columns, problem.op, problem.k);
    Buffer<Index> stored;
    if (columns.compacted) columns.read_logical({0, columns.count}, stored);
    if (const auto value = find_misfit(problem.dtype, entries_)) {
      throw Unsupported(
          fmt::format("{} cannot hold the value {} in {}", name_of(problem.dtype), *value, name_));
    }
    fill_bytes(team, target, 0);
    const Index width = problem.element_bytes();
    team.run_shares(entries_.nnz(), [&](Range own) {
      Entries batch;
      Buffer<std::byte> elements(batch_size * width);
      for_each_batch(own, [&](Range range) {
        entries_.read_entries(range, batch);
        store_elements(problem.dtype, batch, elements.data());
        for (Index i = 0; i < batch.size(); ++i) {
          Index column = 0;
          for (std::size_t mode = 0; mode < sizes.size(); ++mode) {
            column = column * sizes[mode] + batch.coordinates[mode][i];
          }
          if (columns.compacted) {
            const auto found = std::ranges::lower_bound(stored, column);
            if (found == stored.end() || *found != column) continue;
            column = static_cast<Index>(found - stored.begin());
          }
          const Index dense = batch.order() > sizes.size() ? batch.coordinates.back()[i] : 0;
          std::copy_n(&elements[i * width], width,
                      target.as<std::byte>() + (column * problem.k + dense) * width);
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

  /// The sizes of the file's modes that together select a column of the matrix.
  std::vector<Index> match_shape(const Axis& columns, Op op, Index k) const {
    const auto logical = columns.logical_size();
    if (!logical) throw InputError(name_ + ": --x cannot number more than 2^63 columns");
    for (const std::vector<Index>& sizes : {columns.sizes, {*logical}}) {
      std::vector<Index> with_k = sizes;
      with_k.push_back(k);
      // Too few dense columns are far likelier a forgotten --k than a column of zeros.
      if ((k == 1 && has_shape(sizes)) || (has_shape(with_k) && entries_.sizes.back() == k)) {
        return sizes;
      }
    }
    throw InputError(fmt::format("{}: the operand is {}, but must be {}{}", name_,
                                 shape_text(entries_.sizes), shape_text(columns.sizes),
                                 op == Op::spmm ? fmt::format("x{0}, for --k {0}", k) : ""));
  }

  std::string name_;
  Matrix entries_;
  bool shape_is_declared_;
};

}  // namespace

std::unique_ptr<Operand> read_operand(const std::string& path, Observer& observer) {
  ReadSettings settings;
  settings.is_operand = true;
  LoadedTensor loaded = load_tensor(path, settings, observer);
  Matrix entries = flatten_input(path, std::move(loaded.tensor), {}, observer);
  for (const ValueArray* parts : {&entries.values, &entries.extras}) {
    if (const auto value = find_value(*parts, [](double v) { return !std::isfinite(v); })) {
      throw InputError(fmt::format("{}: an operand must be finite, and this one holds {}",
                                   display_name(path), *value));
    }
  }
  if (!loaded.shape_is_declared) {
    observer.on_note(
        fmt::format("{}: read as {} and a value on each line; the operand is 0 but for these {}",
                    display_name(path), counted(entries.order(), "index", "indices"),
                    counted(entries.nnz(), "entry", "entries")));
  }
  return std::make_unique<FileOperand>(display_name(path), std::move(entries),
                                       loaded.shape_is_declared);
}

}  // namespace spbench
