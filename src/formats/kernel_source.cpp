#include "formats/kernel_source.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "base/embedded.hpp"

namespace spbench {
namespace {

/// Appends the headers that `path` includes, and then its own text.
void paste(const std::string& path, std::set<std::string>& pasted, std::string& source) {
  if (!pasted.insert(path).second) return;
  constexpr std::string_view directive = "#include \"";
  std::string text = fmt::format("// ---- {}\n", path);
  std::istringstream lines{std::string(embedded_file("src/" + path))};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive)) {
      paste(line.substr(directive.size(), line.rfind('"') - directive.size()), pasted, source);
    } else if (line != "#pragma once" && !(line.empty() && text.ends_with("\n\n"))) {
      text += line + '\n';
    }
  }
  source += text + '\n';
}

std::string product_type(const Problem& problem, bool with_stored_operand) {
  std::string type = fmt::format("Product<{}, {}", element_type_name(problem.dtype), problem.k);
  const bool by_columns = with_stored_operand && problem.operand_by_columns();
  const bool conjugated = with_stored_operand && problem.operand_is_conjugated();
  if (problem.result_by_columns() || by_columns || conjugated) {
    type += fmt::format(", {}, {}, {}", problem.result_by_columns(), by_columns, conjugated);
  }
  return type + '>';
}

}  // namespace

std::string paste_headers(const std::vector<std::string>& paths) {
  std::string source;
  std::set<std::string> pasted;
  for (const std::string& path : paths) paste(path, pasted, source);
  return source;
}

std::string kernel_source(const KernelCode& code, const Variant& variant, const Problem& problem) {
  std::vector<std::string> headers = code.headers;
  std::string phases = code.type + "::phases";
  const bool copies = variant.copies_operand(problem);
  if (copies) {
    headers.emplace_back("kernel/operand_copy.hpp");
    phases = fmt::format("after_copying_operand<{}>({})", product_type(problem, true), phases);
  }
  return paste_headers(headers) + fmt::format(
                                      "// ---- this case\n\n"
                                      "using namespace spbench::kernel;\n"
                                      "using Case = {};\n\n{}"
                                      "extern \"C\" const Phases {} = {};\n",
                                      product_type(problem, !copies), code.generated, phases_symbol,
                                      phases);
}

}  // namespace spbench
