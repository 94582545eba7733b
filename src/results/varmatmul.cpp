#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "results/csv.hpp"
#include "results/forms.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

using Dims = std::vector<std::uint64_t>;

std::string tensor_format(const Record& record) {
  std::string text =
      record.format == "levels"
          ? option_value(record, "levels").value_or(std::string(record.order.value_or(0), 's'))
          : format_and_variant(record) + (record.detail ? ' ' + *record.detail : "");
  for (const std::string& option : options_of(record)) {
    if (is_reordering(option) || option.starts_with("device=")) text += ' ' + option;
  }
  return text;
}

std::string result_format(const Record& record) {
  if (record.status != Status::ok) return "";
  const std::string dense(record.row_dims.size(), 'd');
  return find_setting(record.detail.value_or(""), ' ', "result").value_or(dense) +
         (record.k ? "d" : "");
}

std::string dense_shape(Dims dims, const Record& record) {
  if (record.k) dims.push_back(*record.k);
  return record.dims ? fmt::format("({})", fmt::join(dims, ", ")) : "";
}

std::string tensor_shape(const Record& record) {
  if (!record.dims) return "";
  std::string shape = "(";
  for (const char c : *record.dims) shape += c == 'x' ? ", " : std::string(1, c);
  return shape + ')';
}

class VarmatmulEmitter : public CopyableEmitter<VarmatmulEmitter> {
 public:
  std::string opening(const Environment& /*environment*/) override {
    return "tns "
           "file,A_fmt,B_fmt,c_fmt,A_dim,B_dim,c_dim,B_pack,c_pack,t_compile,t_assemble,t_"
           "compute\n";
  }

  std::string record(const Record& record) override {
    std::vector<std::string> cells{record.file,
                                   result_format(record),
                                   tensor_format(record),
                                   std::string(record.column_dims.size() + (record.k ? 1 : 0), 'd'),
                                   dense_shape(record.row_dims, record),
                                   tensor_shape(record),
                                   dense_shape(record.column_dims, record)};
    for (std::string& text : cells) text = csv_cell(text);
    const std::optional<double> packing =
        record.flatten_ms.value_or(0) + record.pack_ms.value_or(0);
    for (const auto& ms :
         {packing, record.operand_ms, record.compile_ms, record.assemble_ms, record.compute_ms}) {
      cells.push_back(record.status == Status::ok ? fmt::format("{}", ms.value_or(0)) : "");
    }
    return fmt::format("{}\n", fmt::join(cells, ","));
  }
};

}  // namespace

std::unique_ptr<Emitter> make_varmatmul_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<VarmatmulEmitter>();
}

}  // namespace spbench
