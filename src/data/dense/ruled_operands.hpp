#pragma once

#include <memory>
#include <span>
#include <utility>

#include "base/hash.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {

inline Index random_bits(Index stream, Index j, Index c) {
  return scramble(scramble(stream ^ j) + c);
}

template <class Rule>
class RuledOperands : public OperandSource {
 public:
  explicit RuledOperands(Rule rule) : rule_(std::move(rule)) {}

  void write(const OperandSlot& slot, Index number, Dtype dtype, const Team& team,
             Bytes& target) const override {
    Buffer<Index> columns;
    slot.columns().read_logical({0, slot.columns().count}, columns);
    team.run_shares(slot.rows().count, [&](Range range) {
      with_element(dtype, [&]<class T>(T) {
        write_rows(slot.rows(), range, columns, number, target.as<T>());
      });
    });
  }

 private:
  template <class T>
  void write_rows(const Axis& rows, Range range, std::span<const Index> columns, Index number,
                  T* operand) const {
    T* next = operand + range.begin * columns.size();
    Buffer<Index> logical;
    for_each_batch(range, [&](Range batch) {
      rows.read_logical(batch, logical);
      for (const Index j : logical) {
        for (const Index c : columns) *next++ = rule_(T{}, number, j, c);
      }
    });
  }

  Rule rule_;
};

/// `rule(zero, number, j, c)` is entry (j, c) of operand `number`, with the type of `zero`.
template <class Rule>
std::unique_ptr<OperandSource> ruled_operands(Rule rule) {
  return std::make_unique<RuledOperands<Rule>>(std::move(rule));
}

}  // namespace spbench
