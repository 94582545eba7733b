#include "data/dense/ktensor_operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {
namespace {

class KtensorOperands : public OperandSource {
 public:
  KtensorOperands(std::string name, Ktensor model)
      : name_(std::move(name)), model_(std::move(model)), rank_(model_.weights.size()) {}

  bool is_given() const override { return true; }
  std::span<const double> weights() const override { return model_.weights; }

  void check_shapes(std::span<const OperandSlot> slots) const override {
    std::vector<Index> sizes;
    for (const OperandSlot& slot : slots) sizes.push_back(slot.rows().logical_size().value_or(0));
    if (slots.size() == 1 && model_.sizes.size() > 1) {
      throw InputError(
          fmt::format("{}: a ktensor has a factor for each mode, so it is for an operation such as "
                      "mttkrp or cp",
                      name_));
    }
    if (sizes != model_.sizes) {
      throw InputError(fmt::format("{}: the ktensor is {}, but must be {}", name_,
                                   shape_text(model_.sizes), shape_text(sizes)));
    }
    if (std::ranges::max_element(slots, {}, &OperandSlot::width)->width() != rank_)
      throw InputError(fmt::format("{0}: the ktensor has rank {1}; pass --rank {1}", name_, rank_));
  }

  void write(const OperandSlot& slot, Index number, Dtype dtype, const Team& team,
             Bytes& target) const override {
    // A Tucker model's factors differ in width, and a narrower one takes the first columns.
    const Index width = slot.columns().count;
    const Index given_width =
        model_.factors[number].size() / std::max<Index>(model_.sizes[number], 1);
    team.run_shares(slot.rows().count, [&](Range own) {
      Buffer<Index> rows;
      Numbers numbers;
      for_each_batch(own, [&](Range batch) {
        slot.rows().read_logical(batch, rows);
        numbers.resize(rows.size() * width);
        for (Index i = 0; i < rows.size(); ++i)
          std::copy_n(&model_.factors[number][rows[i] * given_width], width,
                      &numbers.values[i * width]);
        if (const auto value = find_misfit(dtype, numbers)) {
          throw Unsupported(
              fmt::format("{} cannot hold the value {} in {}", name_of(dtype), *value, name_));
        }
        store_elements(dtype, numbers,
                       target.as<std::byte>() + batch.begin * width * element_bytes(dtype));
      });
    });
  }

 private:
  std::string name_;
  Ktensor model_;
  Index rank_;
};

}  // namespace

std::unique_ptr<OperandSource> make_ktensor_operands(std::string name, Ktensor model) {
  return std::make_unique<KtensorOperands>(std::move(name), std::move(model));
}

}  // namespace spbench
