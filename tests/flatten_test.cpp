#include "data/tensor/flatten.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "data/tensor/entry_hash.hpp"
#include "data/tensor/statistics.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

using Indices = std::vector<Index>;

Indices all_of(const IndexArray& array) {
  Indices numbers(array.size());
  array.read(0, numbers);
  return numbers;
}

FlattenOptions flattening(std::vector<int> modes, std::vector<int> columns,
                          Compaction compaction = Compaction::automatic) {
  return {std::move(modes), std::move(columns), Duplicates::sum, compaction};
}

Indices project(const Indices& coordinates, const std::vector<int>& modes) {
  Indices kept;
  for (const int mode : modes) kept.push_back(coordinates[static_cast<Index>(mode - 1)]);
  return kept;
}

/// Flattens a random tensor, and compares the outcome with what a std::map makes of it.
void compare_with_map(Index seed, Index count) {
  Random random(seed);
  Indices sizes(1 + random.below(5));
  for (Index& size : sizes) size = Indices{1, 3, 40, 70000, Index{1} << 62}[random.below(5)];
  FlattenOptions options;
  options.duplicates = static_cast<Duplicates>(random.below(3));
  options.compaction = static_cast<Compaction>(random.below(2));
  std::vector<int> key_modes;
  for (int mode = 1; mode <= static_cast<int>(sizes.size()); ++mode) {
    const bool is_last = mode == static_cast<int>(sizes.size());
    const bool needs_column = is_last && options.column_modes.empty();
    if (!needs_column && random.below(5) == 0) continue;
    options.modes.push_back(mode);
    (needs_column || random.below(4) == 0 ? options.column_modes : key_modes).push_back(mode);
  }
  key_modes.insert(key_modes.end(), options.column_modes.begin(), options.column_modes.end());

  std::vector<Indices> listed(count);
  for (Indices& entry : listed) {
    for (const Index size : sizes) entry.push_back(1 + random.below(size));
  }
  if (seed % 2 == 0) {
    const std::set<Indices> sorted(listed.begin(), listed.end());
    listed.assign(sorted.begin(), sorted.end());
  }
  std::string text;
  std::map<Indices, std::pair<Indices, double>> merged;
  for (const Indices& entry : listed) {
    const double value = random.real();
    text += fmt::format("{} {}\n", fmt::join(entry, " "), value);
    const auto [place, is_new] =
        merged.try_emplace(project(entry, key_modes), project(entry, options.modes), value);
    if (!is_new && options.duplicates == Duplicates::sum) place->second.second += value;
    if (!is_new && options.duplicates == Duplicates::last) place->second.second = value;
  }
  std::string expected;
  for (const auto& [key, entry] : merged) {
    expected += fmt::format("{} {}\n", fmt::join(entry.first, " "), entry.second);
  }

  ReadSettings settings;
  settings.chunk_bytes = 50 + random.below(count);
  const Workers workers(static_cast<int>(1 + seed % 3));
  const Matrix matrix = flatten(read(text, settings).tensor, options);
  INFO("seed " << seed);
  CHECK((spell(matrix) == expected));
  CHECK(matrix.merged_duplicates == listed.size() - merged.size());
  CHECK(matrix.row_offsets.size() == matrix.rows.count + 1);
}

}  // namespace

TEST_CASE("values and indices keep every bit in the narrowest form") {
  const std::vector<std::vector<double>> samples{
      {1, 2, 255}, {-3, 1e15}, {0.0, -0.0}, {0.5, 0x1p-149}, {0.1, 5e-324}, {0x1p51, 0x1p53 + 2}};
  for (const auto& values : samples) {
    std::vector<double> decoded(values.size());
    PackedValues(values).read(0, decoded);
    CHECK(fmt::format("{}", decoded) == fmt::format("{}", values));
  }
  const Index before = memory::in_use();
  const PackedInts near(Indices{1000000, 1000255, 1000007});
  const PackedValues constant(std::vector<double>(1000, 0.1));
  CHECK(memory::in_use() == before + 3);
  CHECK(near[1] == 1000255);
}

TEST_CASE("flattening, worked by hand") {
  SECTION("6 logical rows exceed 4 entries, so the rows are compacted") {
    const Matrix matrix = matrix_of(clean);
    CHECK(all_of(matrix.row_offsets) == Indices{0, 2, 3, 4});
    CHECK(all_of(matrix.column_ids) == Indices{0, 2, 1, 2});
    CHECK(all_of(matrix.rows.coordinates[0]) == Indices{0, 0, 2});
  }
  SECTION("never compacted") {
    CHECK(all_of(matrix_of(clean, flattening({}, {}, Compaction::never)).row_offsets) ==
          Indices{0, 2, 3, 3, 3, 3, 4});
  }
  SECTION("two column modes, the later varying fastest") {
    const Matrix matrix = matrix_of(clean, flattening({}, {3, 2}));
    Buffer<Index> logical;
    matrix.columns.read_logical({0, 4}, logical);
    CHECK(logical == Buffer<Index>{0, 2, 4, 5});
    CHECK(all_of(matrix.row_offsets) == Indices{0, 3, 3, 4});
  }
  SECTION("a projection merges entries") {
    CHECK(spell(matrix_of(clean, flattening({1, 2}, {}))) == "1 1 6\n1 2 1.5\n3 2 -8\n");
  }
}

TEST_CASE("a flattening that cannot be is refused") {
  CHECK(has(error_of([] { matrix_of(clean, flattening({}, {4})); }), "modes 1 to 3"));
  CHECK(has(error_of([] { matrix_of(clean, flattening({1, 2}, {3})); }), "which --modes drops"));
  FlattenOptions strict = flattening({}, {1});
  strict.duplicates = Duplicates::error;
  CHECK(has(error_of([&] { matrix_of("4 5 6 1\n1 1 1 1\n4 5 6 2\n", strict); }), "(4, 5, 6)"));
  CHECK_THROWS_AS(
      matrix_of("9000000000 9000000000 9000000000 1 1\n", flattening({}, {}, Compaction::never)),
      OutOfMemory);
}

TEST_CASE("flattening agrees with a map on random tensors") {
  for (Index seed = 1; seed <= 150; ++seed) compare_with_map(seed, 1 + seed * 3);
  for (Index seed = 201; seed <= 205; ++seed) compare_with_map(seed, 70000);
}

TEST_CASE("the entry count may pass 2^32") {
  // Constant values and consecutive columns take no memory.
  constexpr Index row_length = 1 << 20;
  constexpr Index rows = 4100;
  EntryBlock block;
  block.run_ends = PackedInts::consecutive(row_length, 1);
  block.trailing = {PackedInts::consecutive(0, row_length)};
  block.values = PackedValues(std::vector<double>(row_length, 1));
  RawTensor tensor{{rows, row_length}, {}};
  for (Index row = 0; row < rows; ++row) {
    block.leading = {PackedInts::consecutive(row, 1)};
    tensor.blocks.push_back(block);
  }
  const Matrix matrix = flatten(std::move(tensor), {});
  CHECK(matrix.nnz() == rows * row_length);
  CHECK(matrix.row_of(matrix.nnz() - 1) == rows - 1);
  CHECK(matrix.column_ids[matrix.nnz() - 1] == row_length - 1);
  CHECK(cut_merge_path(matrix, rows - 1, rows).position == (rows - 1) * row_length);
  CHECK(standard_index_bytes(matrix, IndexWidth::automatic) == 8);
  CHECK(has(error_of([&] { standard_index_bytes(matrix, IndexWidth::bits32); }), "4,299,161,600"));
}

TEST_CASE("the fingerprint follows the entries, not their spelling or flattening") {
  const std::string usual = fingerprint(matrix_of(clean));
  CHECK(usual == "6880c4778aa90233");
  CHECK(fingerprint(matrix_of("2,1,2,-8.0\n0,0,0,2\n0,0,2,1\n0,1,1,1.5\n0,0,2,3\n")) == usual);
  CHECK(fingerprint(matrix_of(clean, flattening({}, {1, 3}))) == usual);
  CHECK(fingerprint(matrix_of(replace_all(clean, "1.5", "1.25"))) != usual);
  CHECK(fingerprint(matrix_of(replace_all(clean, "1 2 2", "2 1 2"))) != usual);
  CHECK(fingerprint(matrix_of(std::string("3\n4 2 3\n") + clean)) != usual);
}

TEST_CASE("replaced values depend on the seed and the coordinates alone") {
  const auto replaced = [](std::vector<int> columns, Values values, Index seed) {
    Matrix matrix = matrix_of(clean, flattening({}, std::move(columns)));
    replace_values(matrix, values, seed);
    return matrix;
  };
  CHECK(spell(replaced({}, Values::ones, 1)) == "1 1 1 1\n1 1 3 1\n1 2 2 1\n3 2 3 1\n");
  const Matrix random = replaced({}, Values::random, 1);
  CHECK(count_distinct_values(random) == 4);
  CHECK(fingerprint(replaced({1}, Values::random, 1)) == fingerprint(random));
  CHECK(fingerprint(replaced({}, Values::random, 2)) != fingerprint(random));
}

TEST_CASE("statistics, worked by hand") {
  const Matrix matrix = matrix_of(clean, flattening({}, {}, Compaction::never));
  const RowLengths lengths = measure_row_lengths(matrix);
  CHECK(Indices{lengths.min, lengths.median, lengths.max} == Indices{0, 0, 2});
  CHECK(lengths.histogram == Indices{3, 2, 1});
  CHECK(count_empty_slices(matrix) == Indices{1, 0, 0});
  CHECK(spy_grid(matrix, 2, 9) == std::vector<Indices>{{1, 1, 1}, {0, 0, 1}});

  const Matrix thin = matrix_of("7 1 5\n9000000000 1 5\n9000000000 800 -2\n");
  CHECK(count_empty_slices(thin) == Indices{8999999998, 798});
  CHECK(count_distinct_values(thin) == 2);
}

}  // namespace spbench::test
