// What a person at a terminal sees: widths, help, suggestions, completion and the dry run.
#include <fmt/format.h>

#include <algorithm>

#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "base/wrapping.hpp"
#include "results/grid.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::size_t widest_line(const std::string& text) {
  std::size_t width = 0;
  for (const std::string& line : split_at(text, '\n')) width = std::max(width, columns_of(line));
  return width;
}

}  // namespace

TEST_CASE("text breaks at blanks, then after separators, and only then inside a word") {
  CHECK(fit_lines("  one two three\n\nfour", 10) == "  one two\n  three\n\nfour");
  CHECK(wrap_words("nips/spmv/csr", 10) == std::vector<std::string>{"nips/spmv/", "csr"});
  CHECK(wrap_words("größer", 4) == std::vector<std::string>{"größ", "er"});
}

TEST_CASE("a grid fits any width, and keeps every number whole") {
  Grid grid{{{"kernel", Grid::Align::left}}, {{{"a kernel with a long name (self-reported)"}}}};
  for (int i = 0; i < 14; ++i) {
    grid.columns.push_back({fmt::format("c{}", i), Grid::Align::right, i % 3 == 0});
    grid.rows[0].cells.push_back(fmt::format("{}.125", 1000 + i));
  }
  grid.columns.push_back({"detail", Grid::Align::left});
  grid.rows[0].cells.emplace_back("values=u16 columns=u16 levels=on order=popular");
  CHECK(std::ranges::count(grid.as_text({}), '\n') == 2);
  for (std::size_t width = 40; width < 260; ++width) {
    const std::string text = grid.as_text({.width = width});
    INFO(text);
    CHECK(widest_line(text) <= width);
    for (int i = 0; i < 14; ++i) CHECK(has(text, fmt::format(" {}.125", 1000 + i)));
    CHECK(has(text, "order=popular"));
  }
}

TEST_CASE("every command's help, tables and messages fit 80 columns") {
  const Sandbox box;
  std::vector<std::string> lines{
      "spbench --help",
      "spbench list",
      "spbench info t.tns",
      "spbench order t.tns --col-modes 2 --modes 1,2",
      "spbench run t.tns --variant nonsense",
      Sandbox::run_command("t.tns --variant reference --threads 1,2 --explain --emit table"),
      Sandbox::run_command("t.tns --variant reference -o r.csv") + "; spbench compare r.csv r.csv"};
  for (const char* name : {"run", "info", "convert", "gen", "order", "list", "source", "gate",
                           "compare", "fetch", "report", "doc"})
    lines.push_back(fmt::format("spbench {} --help", name));
  for (const std::string& line : lines) {
    const Outcome outcome = box.shell("export COLUMNS=80; " + line);
    INFO(outcome.out + outcome.err);
    CHECK(widest_line(outcome.out + outcome.err) > 20);
    CHECK(widest_line(outcome.out + outcome.err) <= 80);
  }
  const std::string csv =
      box.shell("export COLUMNS=80; " + Sandbox::run_command("t.tns --variant reference")).out;
  CHECK(std::ranges::count(csv, '\n') == 2);
}

TEST_CASE("run's help opens with the common options, and lists each once") {
  const std::string help = Sandbox().shell("spbench run --help").out;
  CHECK(help.find("\n  --plugin ") < help.find("\nInput:"));
  CHECK(help.find("\n  --plugin ") == help.rfind("\n  --plugin "));
  CHECK_FALSE(has(help, "\n["));
  CHECK(help.find("\n  --compact ") > help.find("\nInput:"));
}

TEST_CASE("a mistyped command, option or value gets a suggestion") {
  const Sandbox box;
  for (const auto& [typed, meant] : {std::pair{"rnu t.tns", "run"},
                                     {"run t.tns --thraeds 1", "--threads"},
                                     {"run t.tns --variants=slim", "--variant"},
                                     {"gate --odl a --new b", "--old"},
                                     {"run t.tns --op mtkrp", "mttkrp"},
                                     {"run t.tns --variant silm", "slim"}}) {
    const Outcome outcome = box.shell(fmt::format("spbench {}", typed));
    INFO(outcome.err);
    CHECK((outcome.code == 2 && has(outcome.err, fmt::format("did you mean {}?", meant))));
  }

  CHECK(did_you_mean("banana", {"run", "info"}).empty());
}

TEST_CASE("a format may be named as a variant or a baseline, and a variant as a format") {
  const Sandbox box;
  const auto names = [&](const std::string& options) {
    return box.shell("spbench run t.tns --threads 1 --dry-run " + options).out;
  };
  CHECK(names("--variant csr,coo") == "t/spmv/csr/rows/t1\nt/spmv/coo/segmented/t1\n");
  CHECK(names("--format mkl") == "t/spmv/csr/mkl/t1\n");
  CHECK(names("--format mkl,slim --baseline csr") ==
        "t/spmv/csr/mkl/t1\nt/spmv/slim/slim/t1\nt/spmv/csr/rows/t1\n");
  CHECK(has(box.run("t.tns --variant csr --baseline csr --threads 1 --emit table").out, " 1.00\n"));
}

TEST_CASE("a dry run fails as the run would, and writes nothing") {
  const Sandbox box;
  box.write("words.tns", "hello\n");
  box.write("broken.cpp", "int x = ;\n");
  for (const auto& [arguments, code] : {std::pair{"none.tns", 2},
                                        {". ", 2},
                                        {"words.tns", 2},
                                        {"t.tns -o none/r.csv", 2},
                                        {"t.tns --x none.txt", 2},
                                        {"t.tns --col-modes 9", 2},
                                        {"t.tns --dims 9,9", 2},
                                        {"t.tns --op mttkrp --out-mode 9", 2},
                                        {"t.tns --op spgemm --with none.tns", 2},
                                        {"t.tns --op spgemm --with-modes 7", 2},
                                        {"t.tns --x .", 2},
                                        {"t.tns --op cp --modes 1", 4},
                                        {"t.tns --op cp --dtype i32", 4},
                                        {"t.tns --variant scipy --python /no/python", 4},
                                        {"t.tns --plugin broken.cpp --variant broken", 3},
                                        {"t.tns", 0}}) {
    const std::string line = fmt::format("{} --variant reference --threads 1", arguments);
    const Outcome dry = box.run(line + " --dry-run");
    INFO(line + dry.err);
    CHECK(dry.code == code);
    CHECK(box.run(line).code == code);
  }
  CHECK(box.run("t.tns --dry-run -o r.csv --write-result y.tns").code == 0);
  CHECK(box.shell("ls -A").out == "broken.cpp\nt.tns\nwords.tns\n");
}

TEST_CASE("the manual's reference is what the declarations give") {
  INFO("write it again with: spbench doc markdown -o docs/reference.md");
  CHECK((Sandbox().shell("spbench doc markdown").out ==
         read_file(source_folder() / "docs/reference.md")));
}

TEST_CASE("fish completes commands, options and the last item of a list") {
  const Sandbox box;
  if (!has_part("shells", box.shell("command -v fish").code == 0)) return;
  const auto offered = [&](const char* line) {
    return box
        .shell(fmt::format("spbench doc fish-completion > c.fish && HOME=$PWD fish -c 'source "
                           "c.fish; complete -C \"{}\"'",
                           line))
        .out;
  };
  CHECK(offered("spbench rep").starts_with("report\t"));
  CHECK(offered("spbench run --thr").starts_with("--threads\t"));
  CHECK(offered("spbench run --op spmv,tu").starts_with("spmv,tucker\t"));
}

TEST_CASE("zsh completes commands, options and the last item of a list") {
  const Sandbox box;
  if (!has_part("shells", box.shell("command -v zsh").code == 0)) return;
  // Completion needs a terminal. The stand-in for spbench writes down the completed line.
  box.write("try.zsh", R"(zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'autoload compinit; compinit -uD; source ./c.zsh; spbench() { echo $@ >>lines }'
zpty -w shell $'spbench rep\t'
zpty -w shell $'spbench run --thr\t1 --op spmv,tu\t --config try\t'
zpty -w shell exit
zpty -r shell >/dev/null
)");
  box.shell("spbench doc zsh-completion > c.zsh && timeout 60 zsh -f try.zsh");
  CHECK(box.read("lines") == "report\nrun --threads=1 --op spmv,tucker --config try.zsh\n");
}

}  // namespace spbench::test
