#include "formats/slim/value_coding.hpp"

#include <fmt/format.h>

#include <atomic>

#include "core/dtype.hpp"

namespace spbench::slim {

ValueCoding::ValueCoding(const ValueArray& values, Dtype dtype, const Team& team) : dtype_(dtype) {
  if (!choose_integers(values)) choose_by_scanning(values, team);
}

// The source's pieces know their bounds, so counts need no pass over the entries. Two-byte integers
// are preferred to a one-byte table, since they are decoded without a look-up.
bool ValueCoding::choose_integers(const ValueArray& values) {
  const auto bounds = integer_bounds(values);
  if (!bounds) return false;
  const auto [min, max] = *bounds;
  if (min == max) {
    table_.add(min);
    return true;
  }
  kind_ = min < 0 ? Kind::signed_integer : Kind::unsigned_integer;
  // A signed type needs the room of an unsigned one for twice its reach.
  const double reach = min < 0 ? 2 * std::max(-min - 1, max) : max;
  bytes_ = bytes_to_hold(static_cast<Index>(reach));
  return bytes_ <= 2;
}

void ValueCoding::choose_by_scanning(const ValueArray& values, const Team& team) {
  const auto parts = static_cast<Index>(team.size());
  std::vector<ValueTable> tables(parts);
  std::atomic<bool> fit_table{true};
  std::atomic<bool> fit_floats{dtype_ == Dtype::f64};
  team.run([&](int part) {
    ValueTable& table = tables[static_cast<Index>(part)];
    Buffer<double> batch;
    for_each_batch(share(values.size(), static_cast<Index>(part), parts), [&](Range range) {
      if (!fit_table && !fit_floats) return;
      values.read(range, batch);
      round_to(dtype_, batch);
      if (fit_floats && !all_singles(batch)) fit_floats = false;
      if (fit_table && !std::ranges::all_of(batch, [&](double v) { return table.add(v); })) {
        fit_table = false;
      }
    });
  });
  for (const ValueTable& table : tables) {
    for (const double value : table.values()) fit_table = fit_table && table_.add(value);
  }

  const Index distinct = table_.values().size();
  const int code_bytes = distinct == 1 ? 0 : bytes_to_hold(distinct - 1);
  const int real_bytes = fit_floats ? 4 : static_cast<int>(element_bytes(dtype_));
  const bool table_pays = distinct * element_bytes(dtype_) <
                          values.size() * static_cast<Index>(std::max(real_bytes - code_bytes, 0));
  if (fit_table && (table_pays || distinct == 1)) {
    kind_ = distinct == 1 ? Kind::constant : Kind::tabled;
    bytes_ = code_bytes;
  } else {
    kind_ = Kind::real;
    bytes_ = real_bytes;
    table_ = {};
  }
}

std::string ValueCoding::name() const {
  switch (kind_) {
    case Kind::constant: return "constant";
    case Kind::unsigned_integer: return fmt::format("u{}", 8 * bytes_);
    case Kind::signed_integer: return fmt::format("i{}", 8 * bytes_);
    case Kind::tabled: return fmt::format("table{}", 8 * bytes_);
    default: return fmt::format("f{}", 8 * bytes_);
  }
}

std::string ValueCoding::kernel_type() const {
  const std::string_view element = element_type_name(dtype_);
  switch (kind_) {
    case Kind::constant: return fmt::format("ConstantValues<{}>", element);
    case Kind::unsigned_integer: return fmt::format("PlainValues<{}, U{}>", element, 8 * bytes_);
    case Kind::signed_integer: return fmt::format("PlainValues<{}, I{}>", element, 8 * bytes_);
    case Kind::tabled: return fmt::format("TabledValues<{}, U{}>", element, 8 * bytes_);
    default: return fmt::format("PlainValues<{}, {}>", element, bytes_ == 4 ? "float" : "double");
  }
}

void ValueCoding::encode(std::span<double> values, Bytes& array, Index first) const {
  const auto store = [&](auto code_of) {
    with_unsigned(bytes_, [&]<class Code>(Code) {
      std::ranges::transform(values, array.as<Code>() + first,
                             [&](double value) { return static_cast<Code>(code_of(value)); });
    });
  };
  switch (kind_) {
    case Kind::constant: break;
    case Kind::unsigned_integer:
    case Kind::signed_integer: store([](double value) { return static_cast<int>(value); }); break;
    case Kind::tabled:
      round_to(dtype_, values);
      store([&](double value) { return table_.code_of(value); });
      break;
    case Kind::real:
      store_elements(bytes_ == 4 ? Dtype::f32 : Dtype::f64, values, array.as(), first);
  }
}

}  // namespace spbench::slim
