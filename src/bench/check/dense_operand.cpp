#include "bench/check/dense_operand.hpp"

#include <utility>

namespace spbench {
namespace {

double stored_rows(const OperandSlot& slot, const Packed* format) {
  return format != nullptr ? format->workspace().operand_rows
                           : static_cast<double>(slot.rows().count);
}

bool is_stored_otherwise(const OperandSlot& slot, const Packed* format) {
  return slot.by_columns || slot.is_conjugated ||
         stored_rows(slot, format) != static_cast<double>(slot.rows().count);
}

}  // namespace

DenseOperand::DenseOperand(OperandSlot slot, Index number, Dtype dtype, const Packed* format)
    : slot_(std::move(slot)),
      number_(number),
      dtype_(dtype),
      form_{static_cast<Index>(stored_rows(slot_, format)), slot_.columns().count, slot_.by_columns,
            format != nullptr ? format->operand_row_map() : RowMap()},
      differs_(is_stored_otherwise(slot_, format)),
      plain_(slot_.rows().count * form_.k * element_bytes(dtype)),
      stored_(differs_ ? form_.rows * form_.k * element_bytes(dtype) : 0) {}

double DenseOperand::bytes_needed(const OperandSlot& slot, Dtype dtype, const Packed* format) {
  auto rows = static_cast<double>(slot.rows().count);
  if (is_stored_otherwise(slot, format)) rows += stored_rows(slot, format);
  return rows * static_cast<double>(slot.columns().count * element_bytes(dtype));
}

void DenseOperand::write(const OperandSource& source, const Team& team) {
  source.write(slot_, number_, dtype_, team, plain_);
  if (differs_ && form_.rows != slot_.rows().count) fill_bytes(team, stored_, 0);
  store(team);
}

void DenseOperand::clear(const Team& team) {
  fill_bytes(team, plain_, 0);
  fill_bytes(team, stored_, 0);
}

void DenseOperand::store(const Team& team) {
  if (!differs_) return;
  const bool conjugates = slot_.is_conjugated;
  team.run_shares(slot_.rows().count, [&](Range rows) {
    with_element(dtype_, [&]<class T>(T) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index c = 0; c < form_.k; ++c) {
          T element = plain_.as<T>()[row * form_.k + c];
          if constexpr (ComplexElement<T>) element = conjugates ? std::conj(element) : element;
          stored_.as<T>()[form_.position(row, c)] = element;
        }
      }
    });
  });
}

}  // namespace spbench
