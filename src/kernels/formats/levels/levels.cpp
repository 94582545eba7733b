#include "kernels/formats/levels/levels.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/renumber.hpp"
#include "kernels/formats/levels/loop_nest.hpp"
#include "kernels/formats/levels/result_structure.hpp"
#include "kernels/formats/levels/tree_builder.hpp"
#include "kernels/formats/levels/work_split.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

constexpr std::string_view letters_key = "levels";

std::string misfit_letters(const std::string& letters, std::size_t order) {
  if (letters == "all")
    return fmt::format(
        "'{}' would be 2^{} formats, which is too many; list the ones to run instead",
        option_text(letters_key, letters), order);
  return fmt::format("{} has {}, but the tensor has {}", option_text(letters_key, letters),
                     counted(letters.size(), "letter", "letters"), counted(order, "mode", "modes"));
}

/// The user gives a letter for each mode. This has one for each level.
std::string letters_by_level(const Matrix& matrix, const Problem& problem) {
  const std::string asked = problem.parameter(letters_key);
  if (asked.empty()) return std::string(matrix.order(), 's');
  if (asked.size() != matrix.order()) throw Unsupported(misfit_letters(asked, matrix.order()));
  std::string letters;
  for (const std::size_t mode : levels::level_modes(matrix)) letters += asked[mode];
  return letters;
}

class PackedLevels : public PackedMatrix {
 public:
  PackedLevels(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        letters_(letters_by_level(matrix, problem)),
        row_levels_(matrix.rows.modes.size()),
        builder_(matrix, last_level_names_column(), team),
        tree_(plan_levels()),
        index_bytes_(index_bytes_for(largest_index(), problem.index_width)),
        values_(declare(tree_.back().positions, problem.element_bytes())) {
    for (std::size_t i = 0; i < tree_.size(); ++i) {
      levels::Level& level = tree_[i];
      level.offsets = &declare(level.is_dense ? 0 : positions_on(i) + 1, index_bytes_);
      level.coordinates = &declare(level.is_dense ? 0 : level.positions, index_bytes_);
      level.coordinates->is_read =
          last_level_names_column() ? i + 1 == tree_.size() : i >= row_levels_;
      sizes_.push_back(level.size);
    }
  }

  Workspace workspace() const override {
    Workspace needs = PackedMatrix::workspace();
    if (needs_every_column()) needs.operand_rows = matrix().columns.approximate_logical_size();
    needs.result_rows = positions_on(row_levels_);
    for (const levels::Level& level : row_levels()) {
      needs.structure_bytes += level.offsets->bytes() + level.coordinates->bytes();
    }
    return needs;
  }

  Index index_bits() const override { return 8 * index_bytes_; }
  const void* facts(std::size_t /*mode*/) const override { return &facts_; }

  std::string detail() const override {
    std::string by_mode = problem().parameter(letters_key);
    if (by_mode.empty()) by_mode = letters_;
    if (row_levels_ == 0) return "levels=" + by_mode;
    return fmt::format("levels={} result={} split={}", by_mode, letters_.substr(0, row_levels_),
                       split_.levels);
  }

  KernelCode code() const override {
    return {{"kernels/formats/levels/levels.kernel.hpp"},
            "LoopNest",
            {},
            levels::generate_loop_nest({letters_, row_levels_, split_.levels, index_bits(),
                                        problem().k == 1, last_level_names_column()})};
  }

  Cuts assemble(const Team& team) override {
    result_.emplace(row_levels(), team);
    return split_.cuts;
  }

  RowMap operand_row_map() const override {
    RowMap row_map;
    if (needs_every_column()) matrix().columns.read_logical({0, matrix().columns.count}, row_map);
    return row_map;
  }

  RowMap result_row_map() const override {
    return result_ ? result_->locate(matrix().rows) : RowMap();
  }

 private:
  // Where the columns are compacted, a sparse last level can name the operand's rows as they are
  // stored. A dense one has no coordinates, so it needs an operand of the logical size.
  bool last_level_names_column() const {
    return matrix().columns.compacted && letters_.back() == 's';
  }
  bool needs_every_column() const { return matrix().columns.compacted && letters_.back() == 'd'; }

  /// The root is level 0.
  double positions_on(std::size_t level) const {
    return level == 0 ? 1 : tree_[level - 1].positions;
  }
  std::span<const levels::Level> row_levels() const { return std::span(tree_).first(row_levels_); }

  levels::Tree plan_levels() const {
    levels::Tree tree;
    double positions = 1;
    for (const std::size_t mode : levels::level_modes(matrix())) {
      const bool is_dense = letters_[tree.size()] == 'd';
      const Index size = matrix().sizes[mode];
      positions = is_dense ? positions * static_cast<double>(size)
                           : static_cast<double>(builder_.occupied_nodes(tree.size()));
      tree.push_back({is_dense, size, positions});
    }
    return tree;
  }

  Index largest_index() const {
    Index largest = 0;
    for (const levels::Level& level : tree_) {
      const bool names_column = &level == &tree_.back() && last_level_names_column();
      if (level.is_dense) continue;
      largest =
          std::max({largest, level.count(), names_column ? matrix().columns.count : level.size});
    }
    return largest;
  }

  void fill(const Team& team) override {
    builder_.fill(tree_, values_, problem().dtype, team);
    split_ = levels::split_work(tree_, row_levels_, problem().parts());
    facts_ = {sizes_.data(), split_.shares.data()};
  }

  std::string letters_;
  std::size_t row_levels_;
  levels::TreeBuilder builder_;
  levels::Tree tree_;
  Index index_bytes_;
  FormatArray& values_;
  std::vector<Index> sizes_;
  levels::WorkSplit split_;
  kernel::LevelFacts facts_{};
  std::optional<levels::ResultStructure> result_;
};

std::string normalize_letters(const std::string& value) {
  if (value == "all" || (!value.empty() && value.find_first_not_of("ds") == std::string::npos)) {
    return value;
  }
  throw InputError(excerpt(value) +
                   " is neither 'all' nor one letter per mode, 'd' for dense or 's' for sparse");
}

/// The sparsest first.
Parameter::Values every_combination(std::size_t order) {
  constexpr std::size_t highest_order = 10;
  if (order > highest_order) throw InputError(misfit_letters("all", order));
  Parameter::Values all(Index{1} << order);
  for (Index bits = 0; bits < all.size(); ++bits) {
    for (std::size_t mode = 0; mode < order; ++mode)
      all[bits] += (bits >> mode & 1) != 0 ? 'd' : 's';
  }
  return all;
}

/// Letters that suit only other tensors of the sweep stay, to be reported as skipped.
Parameter::Values resolve_letters(const Parameter::Values& values, std::size_t order) {
  Parameter::Values resolved;
  for (const std::string& value : values) {
    const auto meant = value == "all" ? every_combination(order) : Parameter::Values{value};
    resolved.insert(resolved.end(), meant.begin(), meant.end());
  }
  if (std::ranges::count(resolved, order, &std::string::size) == 0) {
    throw InputError(misfit_letters(resolved.front(), order));
  }
  std::ranges::replace(resolved, std::string(order, 's'), std::string());
  return resolved;
}

struct PlainCopy {
  explicit PlainCopy(Matrix matrix) : plain(std::move(matrix)) { forget_coordinates(plain); }
  Matrix plain;
};

/// A tree needs sorted coordinates, so its two levels are the rows and columns in their new order.
class ReorderedLevels : private PlainCopy, public PackedLevels {
 public:
  ReorderedLevels(const Matrix& matrix, const Problem& problem, const Team& team)
      : PlainCopy(matrix), PackedLevels(plain, problem, team) {}
};

std::unique_ptr<Packed> plan_levels(const SparseInput& input, const Problem& problem,
                                    const Team& team) {
  return input.matrix.is_reordered ? plan_as<ReorderedLevels>(input, problem, team)
                                   : plan_as<PackedLevels>(input, problem, team);
}

}  // namespace

Format levels_format() {
  return {.name = "levels",
          .summary = "the unflattened tensor, each mode dense or sparse, as in TACO",
          .parameters =
              {{letters_key,
                "How the levels format stores each mode: one letter per mode, 'd' for dense or 's' "
                "for sparse, as in dsss. 'all' tries every combination [every mode sparse]",
                normalize_letters, resolve_letters}},
          .variants = {
              {.name = "levels",
               .summary = "generated nested loops, parallel at the level that balances the work",
               .kernels = product_kernels(plan_levels)}}};
}

}  // namespace spbench
