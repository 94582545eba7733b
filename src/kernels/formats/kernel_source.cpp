#include "kernels/formats/kernel_source.hpp"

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

std::string struct_of(std::string_view name, const std::vector<KernelSetting>& settings) {
  if (settings.empty()) return "";
  std::string text = fmt::format("struct {} {{\n", name);
  for (const KernelSetting& setting : settings)
    text += fmt::format("  static constexpr auto {} = {};\n", setting.name, setting.value);
  return text + "};\n";
}

struct OperandForm {
  bool by_columns = false;
  bool is_conjugated = false;
};

OperandForm stored_form(const Problem& problem) {
  return {problem.operand_by_columns(), problem.operand_is_conjugated()};
}

/// Defines `name` as a Product.
std::string define_product(const std::string& name, const Problem& problem, OperandForm operand) {
  return struct_of(name + "Layout", {{"result_by_columns", problem.result_by_columns()},
                                     {"operand_by_columns", operand.by_columns},
                                     {"operand_is_conjugated", operand.is_conjugated}}) +
         fmt::format("using {0} = Product<{1}, {2}, {0}Layout>;\n", name,
                     element_type_name(problem.dtype), problem.k);
}

constexpr const char* dense_copy_header = "kernels/shared/dense_copy.hpp";

}  // namespace

std::string paste_headers(const std::vector<std::string>& paths) {
  std::string source;
  std::set<std::string> pasted;
  for (const std::string& path : paths) paste(path, pasted, source);
  return source;
}

std::string source_of(const std::vector<std::string>& headers, const std::string& definitions,
                      const std::string& phases) {
  return paste_headers(headers) + fmt::format(
                                      "// ---- this case\n\n"
                                      "using namespace spbench::kernel;\n"
                                      "{}"
                                      "extern \"C\" const Phases {} = {};\n",
                                      definitions, phases_symbol, phases);
}

std::string kernel_source(const KernelCode& code, const KernelEntry& entry,
                          const Problem& problem) {
  std::vector<std::string> headers = code.headers;
  headers.emplace_back("kernels/shared/dense.hpp");  // For the Product below.
  std::string phases = code.type + "::phases";
  const bool copies = entry.copies_operand(problem);
  std::string types =
      define_product("Case", problem, copies ? OperandForm{} : stored_form(problem));
  if (copies) {
    headers.emplace_back(dense_copy_header);
    types += define_product("Stored", problem, stored_form(problem));
    phases = fmt::format("after_copying_operand<Stored>({})", phases);
  }
  return source_of(headers, types + struct_of("Settings", code.settings) + '\n' + code.generated,
                   phases);
}

std::string operand_copy_source(const Problem& stored, const Problem& seen) {
  const OperandForm operand{stored.operand_by_columns(),
                            stored.operand_is_conjugated() != seen.operand_is_conjugated()};
  return source_of({dense_copy_header}, define_product("Stored", stored, operand),
                   "{{copy_operand<Stored>}}");
}

std::string result_copy_source(const Problem& stored) {
  return source_of({dense_copy_header}, define_product("Stored", stored, {}),
                   "{{copy_result<Stored>}}");
}

}  // namespace spbench
