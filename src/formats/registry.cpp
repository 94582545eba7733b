#include "formats/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "formats/alto/alto.hpp"
#include "formats/bsr/bsr.hpp"
#include "formats/coo/coo.hpp"
#include "formats/csc/csc.hpp"
#include "formats/csf/csf.hpp"
#include "formats/csr/csr.hpp"
#include "formats/dia/dia.hpp"
#include "formats/ell/ell.hpp"
#include "formats/hicoo/hicoo.hpp"
#include "formats/levels/levels.hpp"
#include "formats/sell/sell.hpp"
#include "formats/slim/slim.hpp"
#include "formats/tensor_coo/coo.hpp"
#include "formats/tensor_slim/slim.hpp"

namespace spbench {

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats{
      csr_format(), coo_format(),   csc_format(),    ell_format(),         sell_format(),
      bsr_format(), dia_format(),   levels_format(), slim_format(),        tensor_coo_format(),
      csf_format(), hicoo_format(), alto_format(),   tensor_slim_format(),
  };
  return formats;
}

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const Format& format : all_formats()) names.push_back(format.name);
  return axis(names);
}

const Format& find_format(std::string_view name, bool keeps_modes) {
  for (const Format& format : all_formats()) {
    if (format.name == name && format.keeps_modes == keeps_modes) return format;
  }
  for (const Format& format : all_formats()) {
    if (format.name == name) return format;
  }
  throw InputError(fmt::format("there is no format {}; the formats are {}", excerpt(name),
                               fmt::join(format_names(), ", ")));
}

const Format& find_format_with_parameter(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (std::ranges::count(format.parameters, name, &Parameter::name) > 0) return format;
  }
  throw InputError(fmt::format("no format has the parameter {}", excerpt(name)));
}

}  // namespace spbench
