#include <fmt/format.h>

#include "report/axis.hpp"
#include "report/html.hpp"
#include "report/standings.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/made_up_records.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::string page_of(const std::vector<Record>& records) {
  return report::as_html(report_on(records));
}

}  // namespace

TEST_CASE("the report names the kernel to use, and where another is better") {
  Record skipped = reported("b", "ell", 0);
  skipped.status = Status::skipped;
  skipped.reason = "padding";
  const std::string page = page_of(
      {reported("a", "rows", 8), reported("a", "slim", 2), reported("a", "ell", 1),
       reported("b", "rows", 9), reported("b", "slim", 1), reported("b", "slim", 2, 1), skipped});
  CHECK(has(page, "<p class=\"pick\">slim</p>"));
  CHECK(has(page, "The fastest of 3 kernels on 1 of 2 tensors."));
  CHECK(has(page, "6.00 times as fast as csr/rows"));
  CHECK(has(page, "repaid after 9 calls"));
  CHECK(has(page, "But take ell on a (2.00 times as fast)."));
  for (const char* part :
       {"Speed-up", "Thread scaling", "From file to first answer", "Share of the peak bandwidth",
        "Roofline", "What bounds each kernel", "Performance profile"})
    CHECK(has(page, fmt::format("<h4>{}</h4><svg", part)));
  CHECK((has(page, ">padding<") && has(page, "b/ell/t2")));
  CHECK_FALSE((has(page, "http") || has(page, "nan") || has(page, "inf")));
}

TEST_CASE("the report picks no kernel that was wrong, or that seldom runs") {
  std::vector<Record> records{reported("a", "rows", 10), reported("b", "rows", 10),
                              reported("c", "rows", 10), reported("a", "dia", 9)};
  CHECK(has(page_of(records), "<p class=\"pick\">csr/rows</p>"));
  records.insert(records.end(),
                 {reported("a", "slim", 1), reported("b", "slim", 1), reported("c", "slim", 1)});
  CHECK(has(page_of(records), "<p class=\"pick\">slim</p>"));
  records.back().status = Status::wrong;
  const std::string page = page_of(records);
  CHECK((has(page, "<p class=\"pick\">csr/rows</p>") && has(page, "Do not trust slim")));
  CHECK_FALSE(has(page, "take slim"));
}

TEST_CASE("the report compares where it can, and claims no payback that seldom comes") {
  CHECK(has(page_of({reported("a", "rows", 10, 1), reported("a", "slim", 1, 1),
                     reported("a", "rows", 5)}),
            "10.00 times as fast"));
  CHECK_FALSE(
      has(page_of({reported("a", "rows", 99), reported("a", "slim", 1), reported("b", "rows", 1),
                   reported("b", "slim", 2), reported("c", "rows", 1), reported("c", "slim", 2)}),
          "set-up is repaid"));
}

TEST_CASE("the report keeps machines, compilers, options and changed tensors apart") {
  const Record usual = reported("a", "rows", 1);
  const auto changed = [&](const auto member, const char* value) {
    Record record = usual;
    record.*member = value;
    return record;
  };
  const auto machines = [&](const Record& other, bool merges_hosts) {
    return report::survey(as_files({{changed(&Record::compiler, "gcc")}, {other}}), merges_hosts)
        .size();
  };
  CHECK(machines(usual, false) == 1);
  CHECK(machines(changed(&Record::host, "two"), false) == 2);
  CHECK(machines(changed(&Record::host, "two"), true) == 1);
  CHECK(machines(changed(&Record::cpu, "another"), true) == 2);
  CHECK(machines(changed(&Record::compiler, "clang"), true) == 2);
  CHECK(machines(changed(&Record::version, "9.0"), true) == 2);

  const auto files =
      as_files({{usual, reported("a", "rows", 5), reported("a", "rows", 2),
                 changed(&Record::options, "cold=1"), changed(&Record::options, "sell-c=4"),
                 changed(&Record::fingerprint, "abc")}});
  const auto subjects = report::survey(files, false).at(0).comparisons.at(0).subjects;
  REQUIRE(subjects.size() == 3);
  CHECK(subjects[0].ranking() == std::vector<std::string>{"csr/rows sell-c=4", "csr/rows"});
  CHECK((subjects[0].ms("csr/rows") == 2 && subjects[0].find("csr/rows")->compute_hi_ms == 5));
  CHECK(subjects[1].label == "a cold=1");
  CHECK(subjects[2].label == "a (abc)");
}

TEST_CASE("a user's text stays text in the report") {
  Record wrong = reported("<b>", "x", 1);
  wrong.status = Status::wrong;
  wrong.reason = wrong.cpu = "</td><img src=x>";
  const std::string page =
      page_of({reported("<b>", "\"><b>", 1), reported("<b>", "rows", 2), wrong});
  CHECK_FALSE((has(page, "<b>") || has(page, "<img")));
  CHECK((has(page, "&#60;b&#62;") && has(page, "1 case was wrong or failed")));
}

TEST_CASE("an axis covers its values with round ticks") {
  const report::Axis ratios = report::ratio_axis("", 0.3, 3);
  CHECK((ratios.ticks.front().second == "1/4" && ratios.ticks.back().second == "4"));
  CHECK(ratios.fraction(1) == 0.5);
  CHECK(report::linear_axis("", 138, "%").ticks.back().second == "150%");
  const report::Axis decimals = report::decimal_axis("", 0.3, 3);
  CHECK((decimals.ticks.front().second == "0.2" && decimals.ticks.back().second == "5"));
}

TEST_CASE("report draws one real case, and replaces no results") {
  const Sandbox box;
  box.run("t.tns --variant reference -o r.json");
  const Outcome drawn = box.shell("spbench report r.json -o r.html");
  CHECK((drawn.code == 0 && has(drawn.err, "no case of rows was timed")));
  CHECK((has(box.read("r.html"), "the only kernel that was timed") &&
         has(box.read("r.html"), "Compiler flags")));
  CHECK(box.shell("spbench report . -o r.json").code == 2);
  CHECK(box.shell("spbench report t.tns").code == 2);
}

}  // namespace spbench::test
