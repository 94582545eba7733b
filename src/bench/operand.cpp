#include "bench/operand.hpp"

#include <limits>

#include "core/dtype.hpp"
#include "core/hash.hpp"

namespace spbench {
namespace {

/// `rule(j, c, digits)` is entry (j, c), for an element type with that many binary digits.
template <class Rule>
class RuledOperand : public Operand {
 public:
  explicit RuledOperand(Rule rule) : rule_(rule) {}

  void write(const Axis& columns, Op /*op*/, const Problem& problem, const Team& team,
             Bytes& target) const override {
    with_element(problem.dtype, [&]<class T>(T) {
      team.run([&](int part) {
        const Range range =
            share(columns.count, static_cast<Index>(part), static_cast<Index>(team.size()));
        write_range(columns, range, problem.k, target.as<T>());
      });
    });
  }

 private:
  template <class T>
  void write_range(const Axis& columns, Range range, Index k, T* operand) const {
    T* next = operand + range.begin * k;
    Buffer<Index> logical;
    for_each_batch(range, [&](Range batch) {
      columns.read_logical(batch, logical);
      for (const Index j : logical) {
        for (Index c = 0; c < k; ++c) {
          *next++ = static_cast<T>(rule_(j, c, std::numeric_limits<T>::digits));
        }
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

}  // namespace

std::unique_ptr<Operand> make_filled_operand(Fill fill, std::uint64_t seed) {
  if (fill == Fill::ones) return ruled([](Index, Index, int) { return 1.0; });
  if (fill == Fill::ramp) {
    return ruled([](Index j, Index c, int) { return static_cast<double>((j & UINT32_MAX) + c); });
  }
  // Keeping only the bits that the type has stops a value from rounding up to 1.
  return ruled([stream = scramble(seed)](Index j, Index c, int digits) {
    return to_signed_unit(random_bits(stream, j, c) & ~Index{0} << (64 - digits));
  });
}

std::unique_ptr<Operand> make_probe_operand() {
  return ruled([](Index j, Index c, int) {
    const int number = static_cast<int>(random_bits(0, j, c) % 16) - 8;
    return number < 0 ? number : number + 1;
  });
}

}  // namespace spbench
