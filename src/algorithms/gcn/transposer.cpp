#include "algorithms/gcn/transposer.hpp"

#include <cstring>
#include <numeric>
#include <utility>

#include "base/system/on_threads.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench::gcn {

Transposer::Transposer(const Matrix& matrix, const Problem& problem, const Team& team)
    : source_(matrix, problem, RowStorage::offset_a_row, cut_between_rows, {}),
      cuts_(source_.assemble(team)),
      offsets_(source_.arrays()[0]),
      columns_(source_.arrays()[1]),
      values_(source_.arrays()[2]),
      cursors_(static_cast<double>(matrix.rows.count) * problem.threads, offsets_.width()),
      part_totals_(problem.parts()) {
  memory::require(2 * source_.bytes() + cursors_.bytes(), "the case");
  source_.pack(team);
  for (FormatArray* array : {&offsets_, &columns_, &values_, &cursors_}) array->allocate();
}

template <class Stored, class T>
void Transposer::run_part(Index part) {
  const Index size = source_.matrix().rows.count;
  const Index parts = part_totals_.size();
  const auto* offsets = static_cast<const Stored*>(source_.arrays()[0].view().data);
  const auto* columns = static_cast<const Stored*>(source_.arrays()[1].view().data);
  const auto* values = static_cast<const T*>(source_.arrays()[2].view().data);
  const kernel::Cut begin = cuts_[part];
  const kernel::Cut end = cuts_[part + 1];
  auto* all_cursors = cursors_.at<Stored>(0);
  Stored* next = all_cursors + part * size;

  std::fill_n(next, size, 0);
  for (Index entry = begin.position; entry < end.position; ++entry) ++next[columns[entry]];
#pragma omp barrier
  const Range own = share(size, part, parts);
  Index total = 0;
  for (Index other = 0; other < parts; ++other) {
    const Stored* counts = all_cursors + other * size;
    total = std::accumulate(counts + own.begin, counts + own.end, total);
  }
  part_totals_[part] = total;
#pragma omp barrier
  auto start =
      static_cast<Stored>(std::accumulate(part_totals_.data(), &part_totals_[part], Index{0}));
  auto* new_offsets = offsets_.at<Stored>(0);
  for (Index column = own.begin; column < own.end; ++column) {
    new_offsets[column] = start;
    for (Index other = 0; other < parts; ++other)
      start += std::exchange(all_cursors[other * size + column], start);
  }
  if (part + 1 == parts) new_offsets[size] = start;
#pragma omp barrier
  constexpr Index lookahead = 16;
  auto* new_columns = columns_.at<Stored>(0);
  auto* new_values = values_.at<T>(0);
  for (Index row = begin.row; row < end.row; ++row) {
    for (Index entry = offsets[row], last = offsets[row + 1]; entry < last; ++entry) {
      const Index later = next[columns[std::min(entry + lookahead, end.position - 1)]];
      __builtin_prefetch(new_columns + later, 1);
      __builtin_prefetch(new_values + later, 1);
      const Index place = next[columns[entry]]++;
      new_columns[place] = static_cast<Stored>(row);
      new_values[place] = values[entry];
    }
  }
}

void Transposer::run() {
  on_threads(source_.problem().threads, [&](int part) {
    const auto with_values = [&]<class Stored>(Stored) {
      if (values_.width() == sizeof(float))
        return run_part<Stored, float>(static_cast<Index>(part));
      run_part<Stored, double>(static_cast<Index>(part));
    };
    if (offsets_.width() == sizeof(Index)) return with_values(Index{});
    with_values(std::uint32_t{});
  });
}

void Transposer::poison() {
  for (FormatArray* array : {&offsets_, &columns_, &values_})
    std::fill_n(array->at<unsigned char>(0), array->contents().size(), 0xff);
}

Matrix Transposer::result() const {
  const Index size = source_.matrix().rows.count;
  const auto read = [&](Range range, Entries& entries) {
    entries.resize(range.size());
    load_elements(source_.problem().dtype, &values_.contents()[range.begin * values_.width()],
                  range.size(), entries);
    Index row =
        first_where({0, size}, [&](Index i) { return offsets_.index(i + 1) > range.begin; });
    for (Index i = 0; i < range.size(); ++i) {
      while (offsets_.index(row + 1) <= range.begin + i) ++row;
      entries.coordinates[0][i] = row;
      entries.coordinates[1][i] = columns_.index(range.begin + i);
    }
  };
  return flatten(gather_tensor({size, size}, false, values_.count(), read),
                 {.modes = {}, .column_modes = {}, .compaction = Compaction::never});
}

bool Transposer::is_right() const {
  const Matrix& matrix = source_.matrix();
  const Index size = matrix.rows.count;
  const Index width = values_.width();
  Buffer<Index> next(size);
  for (Index row = 0; row < size; ++row) next[row] = offsets_.index(row);
  bool is_right = offsets_.index(0) == 0 && offsets_.index(size) == matrix.nnz();
  Buffer<Index> rows;
  Buffer<Index> columns;
  Buffer<std::byte> elements(batch_size * width);
  for_each_batch({0, matrix.nnz()}, [&](Range batch) {
    matrix.read_row_ids(batch, rows);
    matrix.column_ids.read(batch, columns);
    matrix.read_elements(batch, source_.problem().dtype, elements.data());
    for (Index i = 0; i < batch.size() && is_right; ++i) {
      const Index place = next[columns[i]]++;
      is_right = place < matrix.nnz() && columns_.index(place) == rows[i] &&
                 std::memcmp(&values_.contents()[place * width], &elements[i * width], width) == 0;
    }
  });
  for (Index row = 0; row < size && is_right; ++row)
    is_right = next[row] == offsets_.index(row + 1);
  return is_right;
}

std::vector<std::span<const std::byte>> Transposer::written() const {
  return {offsets_.contents(), columns_.contents(), values_.contents()};
}

}  // namespace spbench::gcn
