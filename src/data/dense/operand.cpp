#include "data/dense/operand.hpp"

#include <cmath>
#include <limits>

#include "base/hash.hpp"
#include "data/dense/ruled_operands.hpp"
#include "data/generate/fills.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {
namespace {

/// Gives the rule each operand's own stream of random bits in the place of its number.
template <class Rule>
std::unique_ptr<OperandSource> ruled(std::uint64_t seed, Rule rule) {
  return ruled_operands([seed, rule]<class T>(T zero, Index number, Index j, Index c) {
    return rule(zero, scramble(seed + number), j, c);
  });
}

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

std::unique_ptr<OperandSource> make_filled_operands(Fill fill, std::uint64_t seed) {
  if (fill == Fill::ones) return ruled(seed, []<class T>(T, Index, Index, Index) { return T{1}; });
  if (fill == Fill::ramp) {
    return ruled(seed, []<class T>(T, Index, Index j, Index c) { return ramp_element<T>(j, c); });
  }
  const Index permille = fill == Fill::sparse        ? sparse_permille
                         : fill == Fill::hypersparse ? hypersparse_permille
                                                     : 1000;
  return ruled(seed, [permille]<class T>(T zero, Index stream, Index j, Index c) {
    const Index bits = random_bits(stream, j, c);
    return permille == 1000 || scramble(~bits) % 1000 < permille ? random_element<T>(bits) : zero;
  });
}

const OperandSource& probe_operands() {
  static const auto source = ruled(0, []<class T>(T, Index stream, Index j, Index c) {
    return small_integer<T>(random_bits(stream, j, c));
  });
  return *source;
}

const OperandSource& sign_operands() {
  static const auto source = ruled(0, []<class T>(T, Index stream, Index j, Index c) {
    return random_bits(stream, j, c) % 2 == 0 ? T{1} : T{-1};
  });
  return *source;
}

}  // namespace spbench
