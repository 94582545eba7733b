#include "kernels/formats/slim/value_coding.hpp"

#include <fmt/format.h>

#include <atomic>

#include "base/choices.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench::slim {
namespace {

/// A real matrix has no imaginary parts to store, whatever the dtype.
Dtype plain_type_for(const Matrix& matrix, Dtype dtype) {
  if (matrix.is_complex || !is_complex(dtype)) return dtype;
  return dtype == Dtype::c128 ? Dtype::f64 : Dtype::f32;
}

}  // namespace

ValueCoding::ValueCoding(const Matrix& matrix, Dtype dtype, const Team& team, Switch coded,
                         Reading reading)
    : dtype_(dtype), plain_type_(plain_type_for(matrix, dtype)) {
  if (coded == false) {
    kind_ = Kind::plain;
    bytes_ = element_bytes(plain_type_);
  } else if (reading == Reading::one_at_a_time || !choose_integers(matrix)) {
    choose_by_scanning(matrix, team, coded);
  }
}

// The source's pieces know their bounds, so counts need no pass over the entries. Two-byte integers
// are preferred to a one-byte table, since they are decoded without a look-up.
bool ValueCoding::choose_integers(const Matrix& matrix) {
  const auto bounds = integer_bounds(matrix);
  if (!bounds) return false;
  const auto [min, max] = *bounds;
  if (min == max) return table_.add({{min}, {}});
  kind_ = min < 0 ? Kind::signed_integer : Kind::unsigned_integer;
  // A signed type needs the room of an unsigned one for twice its reach.
  const double reach = min < 0 ? 2 * std::max(-min - 1, max) : max;
  bytes_ = static_cast<Index>(bytes_to_hold(static_cast<Index>(reach)));
  return bytes_ <= (dtype_ == Dtype::i64 ? 4 : 2);
}

void ValueCoding::choose_by_scanning(const Matrix& matrix, const Team& team, Switch coded) {
  const auto parts = static_cast<Index>(team.size());
  std::vector<ValueTable> tables(parts);
  std::atomic<bool> fit_table{true};
  std::atomic<bool> fit_floats{plain_type_ == Dtype::f64 || plain_type_ == Dtype::c128};
  team.run([&](int part) {
    Numbers batch;
    for_each_batch(share(matrix.nnz(), static_cast<Index>(part), parts), [&](Range range) {
      if (!fit_table && !fit_floats) return;
      matrix.read_numbers(range, batch);
      if (fit_floats && !(all_singles(batch.values) && all_singles(batch.extras)))
        fit_floats = false;
      if (fit_table && !tables[static_cast<Index>(part)].add(batch)) fit_table = false;
    });
  });
  for (const ValueTable& table : tables) fit_table = fit_table && table_.add(table.numbers());
  if (fit_floats) plain_type_ = is_complex(plain_type_) ? Dtype::c64 : Dtype::f32;

  const Index distinct = table().size();
  const Index plain_bytes = element_bytes(plain_type_);
  bytes_ = distinct == 1 ? 0 : static_cast<Index>(bytes_to_hold(distinct - 1));
  const bool table_pays =
      distinct * element_bytes(dtype_) + matrix.nnz() * bytes_ < matrix.nnz() * plain_bytes;
  if (fit_table && distinct > 0 && (coded.value_or(table_pays) || distinct == 1)) {
    kind_ = distinct == 1 ? Kind::constant : Kind::tabled;
  } else {
    kind_ = Kind::plain;
    bytes_ = plain_bytes;
    table_ = {};
  }
}

std::string ValueCoding::name() const {
  switch (kind_) {
    case Kind::constant: return "constant";
    case Kind::unsigned_integer: return fmt::format("u{}", 8 * bytes_);
    case Kind::signed_integer: return fmt::format("i{}", 8 * bytes_);
    case Kind::tabled: return fmt::format("table{}", 8 * bytes_);
    default: return std::string(name_of(plain_type_));
  }
}

std::string ValueCoding::kernel_type() const {
  switch (kind_) {
    case Kind::constant: return "ConstantValues<Case::T>";
    case Kind::unsigned_integer: return fmt::format("PlainValues<Case::T, U{}>", 8 * bytes_);
    case Kind::signed_integer: return fmt::format("PlainValues<Case::T, I{}>", 8 * bytes_);
    case Kind::tabled: return fmt::format("TabledValues<Case::T, U{}>", 8 * bytes_);
    default: return fmt::format("PlainValues<Case::T, {}>", element_type_name(plain_type_));
  }
}

void ValueCoding::encode(const Numbers& numbers, void* target) const {
  const auto store = [&](auto code_of) {
    with_unsigned(static_cast<int>(bytes_), [&]<class Code>(Code) {
      Code* codes = static_cast<Code*>(target);
      for (Index i = 0, count = numbers.size(); i < count; ++i)
        codes[i] = static_cast<Code>(code_of(i));
    });
  };
  const double* values = numbers.values.data();
  switch (kind_) {
    case Kind::constant: break;
    case Kind::unsigned_integer:
    case Kind::signed_integer:
      if (bytes_ == 4) return store([=](Index i) { return static_cast<std::int64_t>(values[i]); });
      return store([=](Index i) { return static_cast<int>(values[i]); });
    case Kind::tabled: return store([&](Index i) { return table_.code_of(numbers, i); });
    case Kind::plain: store_elements(plain_type_, numbers, target);
  }
}

}  // namespace spbench::slim
