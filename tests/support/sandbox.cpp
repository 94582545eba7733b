#include "support/sandbox.hpp"

#include <fmt/format.h>

#include "base/system/subprocess.hpp"
#include "base/text.hpp"
#include "support/build_facts.hpp"
#include "support/helpers.hpp"

namespace spbench::test {

Sandbox::Sandbox() { write("t.tns", clean); }

Outcome Sandbox::shell(const std::string& line) const {
  const ScratchFolder streams;
  const std::string script = fmt::format(
      R"(cd "$1" && program="$2" && spbench() {{ "$program" "$@"; }}
         ({}) >"$3/out" 2>"$3/err"; echo $?)",
      line);
  const ProcessResult result =
      run_process({"sh", "-c", script, "sh", folder_.path(), program_path(), streams.path()});
  return {std::stoi(result.output), read_file(streams.path() / "out"),
          read_file(streams.path() / "err")};
}

std::string Sandbox::run_command(const std::string& arguments) {
  const CompilerOptions compiler = test_compiler();
  return fmt::format("spbench run --samples 1 {} {}",
                     join_words({"--cxx", compiler.path, "--cxxflags", compiler.flags}), arguments);
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  write_file(path(name), bytes);
}

std::string Sandbox::read(const std::string& name) const { return read_file(path(name)); }

}  // namespace spbench::test
