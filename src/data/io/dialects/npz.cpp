// A zip of NumPy arrays, as save_npz writes it in SciPy (CSR, CSC, COO, BSR and DIA) and in
// pydata/sparse (COO of any order). The members may come in any order, so all are read first.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/bytes/archive_source.hpp"
#include "data/io/dialects/npy.hpp"
#include "data/io/dialects/registry.hpp"

namespace spbench::dialects {
namespace {

struct NpzMember {
  NpyLayout layout;
  IndexArray indices{};
  PackedNumbers numbers{};
  std::string word{};
};

class NpzFile {
 public:
  explicit NpzFile(PeekableSource& source, const Container& zip) {
    ArchiveSource archive(source, zip);
    while (const std::optional<std::string> path = archive.next_member()) {
      const std::filesystem::path file = std::filesystem::path(*path).filename();
      if (file.extension() != ".npy" || file.string().starts_with('.')) continue;
      try {
        read_member(archive, file.stem());
      } catch (const BadInput& fault) {
        throw BadInput(fmt::format("{} (in the member {})", fault.what(), excerpt(*path)));
      }
      archive.drain();
    }
    source.drain();
  }

  bool has(const std::string& name) const { return members_.contains(name); }

  /// Throws BadInput unless the member is there, with so many axes if that is given.
  NpzMember& member(const std::string& name, std::optional<std::size_t> axes = std::nullopt) {
    if (!has(name)) {
      std::vector<std::string> names;
      for (const auto& [other, unused] : members_) names.push_back(excerpt(other));
      throw BadInput(fmt::format(
          "the .npz file has no array '{}', only {}; spbench reads what save_npz writes in "
          "scipy.sparse, or for a COO tensor in pydata/sparse",
          name, names.empty() ? "other files" : fmt::to_string(fmt::join(names, ", "))));
    }
    NpzMember& found = members_.at(name);
    if (axes && found.layout.shape.size() != *axes) {
      throw BadInput(
          fmt::format("the array '{}' must have {}", name, counted(*axes, "axis", "axes")));
    }
    return found;
  }

  /// Takes a one-dimensional array of indices.
  IndexArray take_indices(const std::string& name, Index count) {
    NpzMember& found = member(name, 1);
    if (found.layout.count != count) {
      throw BadInput(fmt::format("the array '{}' has {}, but the others call for {}", name,
                                 counted(found.layout.count, "element", "elements"),
                                 with_commas(count)));
    }
    return std::move(found.indices);
  }

 private:
  void read_member(ByteSource& bytes, const std::string& name) {
    NpyReader reader(bytes);
    NpzMember read{reader.layout()};
    if (name == "format") {
      read.word = reader.read_word();
    } else if (name == "data" || name == "fill_value" || name == "offsets") {
      read.numbers = reader.read_numbers();
    } else if (name == "shape" || name == "indices" || name == "indptr" || name == "row" ||
               name == "col" || name == "coords") {
      read.indices = reader.read_indices();
    }
    if (!members_.emplace(name, std::move(read)).second)
      throw BadInput("the file holds this array twice");
  }

  std::map<std::string, NpzMember> members_;
};

using Shape = std::vector<Index>;

/// Splits `coords`, which has a row for each mode.
std::vector<IndexArray> split_coordinates(NpzMember coords, std::size_t order, Index count) {
  if (coords.layout.shape != Shape{order, count}) {
    throw BadInput(fmt::format("the array 'coords' is {}, but the others call for {}x{}",
                               shape_text(coords.layout.shape), order, count));
  }
  std::vector<IndexArray> modes(order);
  Buffer<Index> stored;
  Buffer<Index> own;
  const auto split = [&](Range range) {
    const bool is_interleaved = coords.layout.is_column_major;
    if (is_interleaved) coords.indices.read({range.begin * order, range.end * order}, stored);
    for (std::size_t mode = 0; mode < order; ++mode) {
      own.resize(range.size());
      if (is_interleaved) {
        for (Index i = 0; i < own.size(); ++i) own[i] = stored[i * order + mode];
      } else {
        coords.indices.read(mode * count + range.begin, own);
      }
      modes[mode].append(PackedInts(own));
    }
  };
  for_each_batch({0, count}, split, piece_size);
  return modes;
}

RawTensor join_modes(std::vector<IndexArray> modes, PackedNumbers& numbers, const Shape& sizes) {
  for (std::size_t mode = 0; mode < modes.size(); ++mode)
    check_indices(modes[mode], 0, sizes, mode);
  return gather_tensor(sizes, numbers.is_complex, numbers.values.size(),
                       [&](Range range, Entries& entries) {
                         for (std::size_t mode = 0; mode < modes.size(); ++mode) {
                           modes[mode].read(range, entries.coordinates[mode]);
                           modes[mode].release(range);
                         }
                         numbers.read(range, entries);
                         numbers.release(range);
                       });
}

RawTensor read_coo(NpzFile& file, const Shape& sizes) {
  NpzMember& data = file.member("data", 1);
  const Index count = data.layout.count;
  std::vector<IndexArray> modes;
  if (file.has("coords") || sizes.size() != 2) {
    modes = split_coordinates(std::move(file.member("coords", 2)), sizes.size(), count);
  } else {
    modes.push_back(file.take_indices("row", count));
    modes.push_back(file.take_indices("col", count));
  }
  return join_modes(std::move(modes), data.numbers, sizes);
}

RawTensor read_compressed(NpzFile& file, std::size_t major, const Shape& declared,
                          const Shape& sizes) {
  NpzMember& data = file.member("data", 1);
  IndexArray indices = file.take_indices("indices", data.layout.count);
  if (sizes.size() == 1) {
    std::vector<IndexArray> modes;
    modes.push_back(std::move(indices));
    return join_modes(std::move(modes), data.numbers, sizes);
  }
  return expand({.major_mode = major,
                 .offsets = file.take_indices("indptr", declared[major] + 1),
                 .indices = std::move(indices),
                 .numbers = std::move(data.numbers)},
                sizes)
      .tensor;
}

/// Makes an entry of each element of `data` that `place` gives coordinates to.
template <class Place>
RawTensor place_elements(const NpzMember& data, const Shape& sizes, Place place) {
  const auto read = [&](Range range, Entries& entries) {
    std::vector<Buffer<Index>> stored;
    data.layout.read_coordinates(range, stored);
    data.numbers.read(range, entries);
    entries.resize(range.size());
    Index kept = 0;
    for (Index i = 0; i < range.size(); ++i) {
      const bool is_zero = entries.values[i] == 0 && entries.extra(i) == 0;
      const std::optional<std::pair<Index, Index>> at = place(stored, i, is_zero);
      if (!at) continue;
      if (at->first >= sizes[0] || at->second >= sizes[1])
        throw BadInput(fmt::format("an index is outside the shape {}", shape_text(sizes)));
      std::tie(entries.coordinates[0][kept], entries.coordinates[1][kept]) = *at;
      entries.copy(i, kept++);
    }
    entries.resize(kept);
  };
  return gather_tensor(sizes, data.numbers.is_complex, data.layout.count, read);
}

RawTensor read_blocks(NpzFile& file, const Shape& declared, const Shape& sizes) {
  const NpzMember& data = file.member("data", 3);
  const Index blocks = data.layout.shape[0];
  const Index height = data.layout.shape[1];
  const Index width = data.layout.shape[2];
  if (height == 0 || width == 0) throw BadInput("the blocks of the array 'data' are empty");
  const IndexArray offsets = file.take_indices("indptr", declared[0] / height + 1);
  const IndexArray indices = file.take_indices("indices", blocks);
  check_offsets(offsets, 0, blocks);
  check_indices(indices, 0, {declared[0] / height, declared[1] / width}, 1);
  Buffer<Index> block_columns;
  indices.read({0, blocks}, block_columns);
  Buffer<Index> block_rows;
  for (Index row = 0; row + 1 < offsets.size(); ++row) block_rows.resize(offsets[row + 1], row);
  return place_elements(data, sizes, [&](const auto& stored, Index i, bool /*is_zero*/) {
    return std::pair(block_rows[stored[0][i]] * height + stored[1][i],
                     block_columns[stored[0][i]] * width + stored[2][i]);
  });
}

/// Element (d, j) is in column j of diagonal d. Zeros and what overhangs the matrix are padding.
RawTensor read_diagonals(NpzFile& file, const Shape& declared, const Shape& sizes) {
  const NpzMember& data = file.member("data", 2);
  const NpzMember& listed = file.member("offsets", 1);
  if (listed.layout.count != data.layout.shape[0])
    throw BadInput("the array 'offsets' must have an element for each row of 'data'");
  Numbers numbers;
  listed.numbers.read({0, listed.layout.count}, numbers);
  Buffer<Index> offsets;
  for (Index i = 0; i < numbers.size(); ++i) {
    const std::optional<std::int64_t> offset = numbers.integer(i);
    if (!offset) throw BadInput("the array 'offsets' must hold integers");
    offsets.push_back(static_cast<Index>(*offset));
  }
  return place_elements(data, sizes, [&](const auto& stored, Index i, bool is_zero) {
    const std::pair<Index, Index> at(stored[1][i] - offsets[stored[0][i]], stored[1][i]);
    const bool is_padding = is_zero || at.first >= declared[0] || at.second >= declared[1];
    return is_padding ? std::nullopt : std::optional(at);
  });
}

RawTensor read_by_format(NpzFile& file, const Shape& declared, const Shape& sizes) {
  const std::string format = file.has("coords") ? "coo" : file.member("format").word;
  if (format == "coo") return read_coo(file, sizes);
  if (format == "csr" && sizes.size() <= 2) return read_compressed(file, 0, declared, sizes);
  if (sizes.size() == 2) {
    if (format == "csc") return read_compressed(file, 1, declared, sizes);
    if (format == "bsr") return read_blocks(file, declared, sizes);
    if (format == "dia") return read_diagonals(file, declared, sizes);
  }
  throw BadInput(
      fmt::format("spbench does not read the format {} with the shape {}; save it as COO",
                  excerpt(format), shape_text(declared)));
}

void require_zero_fill(NpzFile& file) {
  if (!file.has("fill_value")) return;
  const PackedNumbers& fill = file.member("fill_value").numbers;
  const auto is_filled = [](double value) { return value != 0; };
  if (find_value(fill.values, is_filled) || find_value(fill.extras, is_filled))
    throw BadInput("the array's fill_value is not 0, so it is not a sparse tensor");
}

/// A zip opens with the header of its first member, whose name starts at byte 30.
bool opens_with_npy_member(std::string_view head, const ReadSettings& settings) {
  constexpr std::size_t name_start = 30;
  if (!head.starts_with("PK\3\4") || head.size() < name_start) return false;
  const auto byte = [&](std::size_t i) { return std::size_t{static_cast<unsigned char>(head[i])}; };
  // A zip that only happens to hold such a file beside a tensor is an archive like any other.
  return head.substr(name_start, byte(26) + 256 * byte(27)).ends_with(".npy") &&
         !lowercase(settings.path).ends_with(".zip");
}

LoadedTensor read_npz(PeekableSource& source, const ReadSettings& settings) {
  const std::optional<Container> zip = recognize_container(source.peek(4).substr(0, 4));
  if (!zip) throw BadInput("this is not a .npz file, which is a zip archive of NumPy arrays");
  if (settings.base == 1)
    throw BadInput("a .npz file counts from 0, so " + option_text("base", "1") +
                   " does not fit it");
  NpzFile file(source, *zip);
  const IndexArray& shape = file.member("shape", 1).indices;
  Shape declared(checked_order(shape.size()));
  shape.read(0, declared);
  if (settings.on_order) settings.on_order(declared.size());
  require_zero_fill(file);
  const bool all_finite = file.member("data").numbers.all_finite;
  LoadedTensor loaded{.tensor = read_by_format(
                          file, declared, effective_sizes(settings, declared.size(), declared)),
                      .shape_is_declared = true,
                      .remarks = {}};
  if (!all_finite) loaded.remarks.push_back(not_finite_note(0));
  keep_own_blocks(loaded, *settings.processes);
  return loaded;
}

}  // namespace

DialectReader npz() {
  return {.id = Dialect::npz,
          .name = "npz",
          .extensions = {".npz"},
          .matches_head = opens_with_npy_member,
          .read_file = read_npz,
          .is_binary = true};
}

}  // namespace spbench::dialects
