// tests/python has the rest, since the rivals need packages. These also run under the sanitizers.
#include "report/html.hpp"
#include "results/ranking.hpp"
#include "support/c_plugin.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"
#include "support/skip.hpp"

namespace spbench::test {

TEST_CASE("a kernel in Python is checked, and its crash ends one case") {
  const Sandbox box;
  const std::string python = "\"${SPBENCH_TEST_PYTHON:-python3}\"";
  if (!has_part("numpy", box.shell(python + " -c 'import numpy'").code == 0)) return;
  box.shell("spbench source --starter python --op mttkrp > good.py");
  box.write("idle.py", "def mttkrp(problem): return lambda factors, mode, out: None");
  box.write("dies.py", "import os\ndef mttkrp(problem): os._exit(5)");
  const Outcome outcome = box.run(
      "t.tns --rank 3 --threads 2 --plugin dies.py --plugin idle.py --plugin good.py --variant "
      "dies,idle,good --emit json --python " +
      python);
  const std::string outcomes = outcomes_in(outcome.out);
  CHECK(outcomes.starts_with("dies failed: it ended the process with exit code 5, idle wrong"));
  CHECK((outcomes.ends_with("good ok") && outcome.code == 3));
}

TEST_CASE("a label says whose code a kernel is") {
  const auto label = [](const char* format, const char* variant) {
    return kernel_label({.format = format, .variant = variant, .samples_ms = {}});
  };
  CHECK(label("csr", "rows") == "csr/rows");
  CHECK(label("alto", "alto") == "alto (spbench's own)");
  CHECK(label("csf", "csf-one") == "csf/csf-one (spbench's own)");
  CHECK(label("csr", "mkl") == "mkl");
  CHECK(label("coo", "pyttb") == "pyttb");
  CHECK(label("coo", "alto") == "alto");
}

TEST_CASE("every table and figure marks a time that is self-reported or unchecked") {
  std::vector records{reported("a", "rows", 4), reported("a", "theirs", 2),
                      reported("b", "rows", 4), reported("b", "theirs", 3)};
  records[1].timed_by = records[3].timed_by = timed_by_itself;
  records[1].checked = false;
  const std::string marked = "theirs (self-reported, unchecked)";
  CHECK(has(emitted("table", records), marked));
  const std::string page = report::as_html(report_on(records));
  CHECK((has(page, marked + "</text>") && !has(page, "timed and checked")));
  for (std::size_t at = 0; (at = page.find(">theirs", at)) != std::string::npos;)
    CHECK(page.substr(++at, marked.size()) == marked);
}

TEST_CASE("a suite's rivals are skipped if they are missing, and the command line adds a path") {
  const Sandbox box;
  box.write("suite.toml", "tns = 't.tns'\nrival = ['taco', 'tensorflow']\nformat = 'coo'\n");
  const Outcome outcome = box.run("--config suite.toml --threads 1 --emit json");
  CHECK((outcome.code == 0 && has(outcomes_in(outcome.out), "tensorflow skipped")));
  const std::string names = box.run("--config suite.toml --rival taco=/bin/true --dry-run").out;
  CHECK((has(names, "csr/taco") && has(names, "csr/tensorflow")));
}

}  // namespace spbench::test
