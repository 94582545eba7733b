#include "dense/operand.hpp"

#include <limits>

#include "base/hash.hpp"
#include "generate/fills.hpp"

namespace spbench {
namespace {

/// `rule(zero, j, c)` is entry (j, c), with the type of `zero`.
template <class Rule>
class RuledOperand : public Operand {
 public:
  explicit RuledOperand(Rule rule) : rule_(rule) {}

  void write(const OperandShape& shape, const Problem& problem, const Team& team,
             Bytes& target) const override {
    Buffer<Index> columns;
    shape.columns().read_logical({0, shape.columns().count}, columns);
    team.run_shares(shape.rows().count, [&](Range range) {
      with_element(problem.dtype,
                   [&]<class T>(T) { write_rows(shape.rows(), range, columns, target.as<T>()); });
    });
  }

 private:
  template <class T>
  void write_rows(const Axis& rows, Range range, std::span<const Index> columns, T* operand) const {
    T* next = operand + range.begin * columns.size();
    Buffer<Index> logical;
    for_each_batch(range, [&](Range batch) {
      rows.read_logical(batch, logical);
      for (const Index j : logical) {
        for (const Index c : columns) *next++ = rule_(T{}, j, c);
      }
    });
  }

  Rule rule_;
};

template <class Rule>
std::unique_ptr<Operand> ruled(Rule rule) {
  return std::make_unique<RuledOperand<Rule>>(rule);
}

Index random_bits(Index stream, Index j, Index c) { return scramble(scramble(stream ^ j) + c); }

/// From -8 to 8, without 0.
template <class T>
T small_integer(Index bits) {
  if constexpr (ComplexElement<T>) {
    using Real = typename T::value_type;
    return {small_integer<Real>(bits), small_integer<Real>(bits >> 4)};
  } else {
    const int number = static_cast<int>(bits % 16) - 8;
    return static_cast<T>(number < 0 ? number : number + 1);
  }
}

template <class T>
T random_element(Index bits) {
  if constexpr (std::integral<T>) {
    return small_integer<T>(bits);
  } else if constexpr (ComplexElement<T>) {
    using Real = typename T::value_type;
    return {random_element<Real>(bits), random_element<Real>(scramble(bits))};
  } else {
    // Keeping only the bits that the type has stops a value from rounding up to 1.
    constexpr Index kept = ~Index{0} << (64 - std::numeric_limits<T>::digits);
    return static_cast<T>(to_signed_unit(bits & kept));
  }
}

template <class T>
T ramp_element(Index j, Index c) {
  if constexpr (ComplexElement<T>) {
    return ramp_element<typename T::value_type>(j, c);
  } else {
    return static_cast<T>((j & UINT32_MAX) + c);
  }
}

}  // namespace

OperandShape::OperandShape(const Matrix& matrix, const Problem& problem)
    : own_(has_width(problem.op) ? Axis::plain(0, problem.k) : Axis::unit()),
      rows_(problem.op == Op::gcn ? &matrix.rows : &matrix.columns) {
  if (problem.op != Op::mul) return;
  rows_ = problem.broadcast == Broadcast::row ? nullptr : &matrix.rows;
  columns_ = problem.broadcast == Broadcast::column ? nullptr : &matrix.columns;
}

std::unique_ptr<Operand> make_filled_operand(Fill fill, std::uint64_t seed) {
  if (fill == Fill::ones) return ruled([]<class T>(T, Index, Index) { return T{1}; });
  if (fill == Fill::ramp) {
    return ruled([]<class T>(T, Index j, Index c) { return ramp_element<T>(j, c); });
  }
  const Index permille = fill == Fill::sparse        ? sparse_permille
                         : fill == Fill::hypersparse ? hypersparse_permille
                                                     : 1000;
  return ruled([stream = scramble(seed), permille]<class T>(T zero, Index j, Index c) {
    const Index bits = random_bits(stream, j, c);
    return permille == 1000 || scramble(~bits) % 1000 < permille ? random_element<T>(bits) : zero;
  });
}

std::unique_ptr<Operand> make_probe_operand() {
  return ruled([]<class T>(T, Index j, Index c) { return small_integer<T>(random_bits(0, j, c)); });
}

}  // namespace spbench
