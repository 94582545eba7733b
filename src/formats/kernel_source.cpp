#include "formats/kernel_source.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

namespace spbench {
namespace {

/// Appends the headers that `path` includes, and then its own text.
void paste(const std::string& path, std::set<std::string>& pasted, std::string& source) {
  if (!pasted.insert(path).second) return;
  constexpr std::string_view directive = "#include \"";
  std::string text = fmt::format("// ---- {}\n", path);
  std::istringstream lines{std::string(embedded_headers().at(path))};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive)) {
      paste(line.substr(directive.size(), line.rfind('"') - directive.size()), pasted, source);
    } else if (line != "#pragma once" && !(line.empty() && text.ends_with("\n\n"))) {
      text += line + '\n';
    }
  }
  source += text + '\n';
}

}  // namespace

std::string kernel_source(const KernelCode& code) {
  std::string source;
  std::set<std::string> pasted;
  paste(code.header, pasted, source);
  return source + fmt::format(
                      "// ---- this case\n\n"
                      "using namespace spbench::kernel;\n\n"
                      "extern \"C\" const Phases {} = {}::phases;\n",
                      phases_symbol, code.type);
}

}  // namespace spbench
