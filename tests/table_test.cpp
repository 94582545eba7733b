// convert --columns.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

constexpr const char* sales =
    "day,shop,item,sold\n2024-03-02,Ulm,10,1\n2024-03-01,Bonn,9,2.5\n2024-03-01,Bonn,9,4\n"
    "2024-03-02,Bonn,-1,0\n";
constexpr const char* sales_columns = "day,shop,item --value sold";
constexpr const char* sales_tensor = "1 1 2 6.5\n2 1 1 0\n2 2 3 1\n";

/// Its output is the tensor, and then each map after a bar.
Outcome convert_table(const std::string& table, const std::string& columns) {
  const Sandbox box;
  box.write("in.csv", table);
  return box.shell("spbench convert in.csv out.tns --columns " + columns +
                   " && cat out.tns && for map in out-mode-*.map; do printf '|'; cat $map; done");
}

/// The lines of the map for one column with these keys, joined by bars.
std::string keys_of(const std::vector<std::string>& cells, const std::string& columns = "k") {
  const Sandbox box;
  box.write("in.tsv", fmt::format("k\tn\n{}\t1\n", fmt::join(cells, "\t1\n")));
  const Outcome outcome =
      box.shell("spbench convert in.tsv o.tns --columns " + columns + " && paste -sd'|' o-*.map");
  return outcome.code == 0 ? outcome.out.substr(0, outcome.out.size() - 1) : outcome.err;
}

void check_table_refused(const std::string& table, const std::string& columns,
                         const std::string& message) {
  const Outcome outcome = convert_table(table, columns);
  INFO(outcome.err);
  CHECK(outcome.code == 2);
  CHECK(has(outcome.err, message));
}

}  // namespace

TEST_CASE("each named column of a table becomes a mode, with a map of its keys") {
  CHECK(convert_table(sales, sales_columns).out ==
        std::string(sales_tensor) + "|2024-03-01\n2024-03-02\n|Bonn\nUlm\n|-1\n9\n10\n");
  CHECK(convert_table(sales, "Shop,day").out ==
        "1 1 2\n1 2 1\n2 2 1\n|Bonn\nUlm\n|2024-03-01\n2024-03-02\n");
  CHECK(convert_table(
            "id,n\n9007199254740993,9007199254740993\n9007199254740992,1\n10000000000000000,2\n",
            "id --value n")
            .out ==
        "1 1\n2 9007199254740993\n3 2\n|9007199254740992\n9007199254740993\n10000000000000000\n");
  const Sandbox box;
  box.write("in.csv", sales);
  CHECK(box.shell(
               fmt::format("mkdir d && gzip <in.csv | spbench convert - d/s.tns.gz --columns {} && "
                           "ls d && gunzip <d/s.tns.gz",
                           sales_columns))
            .out ==
        std::string("s-mode-1.map\ns-mode-2.map\ns-mode-3.map\ns.tns.gz\n") + sales_tensor);
}

TEST_CASE("a table as spreadsheets save it gives the same tensor") {
  const std::string expected = convert_table(sales, sales_columns).out;
  const std::string heading = "day,shop,item,sold\n";
  for (const std::string& table :
       {replace_all(sales, ",", "\t"), replace_all(sales, ",", " | "), replace_all(sales, ",", " "),
        replace_all(replace_all(sales, ",", ";"), ".", ","),
        replace_all(sales, "\n", ",\r\n,,,,\r\n"), replace_all(sales, "\n", "\r"),
        "# " + std::string(sales), heading + "\xef\xbb\xbf" + sales,
        replace_all(sales, "Bonn", "\"Bonn\""), std::string("\xef\xbb\xbf") + sales + "# the end",
        "Sales by day, shop and item\n\n" + heading + sales}) {
    INFO(table);
    CHECK(convert_table(table, sales_columns).out == expected);
  }
  CHECK(convert_table("k\n\"a,\"\"b\"\"\"\n5\" nail\n\"c\nd\"\n=1+1\n", "k").out ==
        "1 1\n2 1\n3 1\n4 1\n|5\" nail\n=1+1\na,\"b\"\nc\\nd\n");
}

TEST_CASE("a table of many blocks keeps every row") {
  std::string table = "a,b\n";
  for (int i = 0; i < 70000; ++i) table += fmt::format("{},k{}\n", 12 - i % 7, i % 2);
  std::string expected;
  for (int a = 1; a <= 7; ++a) expected += fmt::format("{0} 1 5000\n{0} 2 5000\n", a);
  CHECK(convert_table(table, "a,b").out == expected + "|6\n7\n8\n9\n10\n11\n12\n|k0\nk1\n");
}

TEST_CASE("an order of keys that may surprise gets a warning") {
  const auto warnings = [](const std::string& rows) {
    return convert_table("k,n\n" + rows, "k --quiet").err;
  };
  CHECK(warnings("2024-3-1 9:30,1\n2024-11-02 10:00,1\n").empty());
  CHECK(has(warnings("2024-03-01,1\n2024-02-30,1\n2024-01-05,1\n"),
            "in.csv:3: the column 'k' has '2024-02-30', which is not a date"));
  CHECK(has(warnings("1/3/2024 9h30,1\n1/3/2024 10h15,1\n"), "--date-format"));
  CHECK(has(warnings("a,\"open\nb,fine\nc,12\"\n"), "in.csv:2: a quoted cell holds lines"));
  CHECK(has(warnings("9,1\n10,1\nn/a,1\n"),
            "in.csv:4: the column 'k' is sorted as text and not by value"));
  CHECK(has(warnings("7,1\n07,1\n"), "are kept as two keys"));
  CHECK(has(warnings("7,1\n,1\n"), "in.csv:3: the column 'k' has empty cells"));
  CHECK(convert_table("k,n\n10,1\n,1\n9,1\n", "k").out == "1 1\n2 1\n3 1\n|\n9\n10\n");
}

TEST_CASE("in a TSV, a quote is plain text unless it encloses a cell") {
  for (const char* separator : {"\t", "|"}) {
    const auto convert = [&](const std::string& rows, const std::string& columns) {
      return convert_table(replace_all("a,b,c\n" + rows, ",", separator), columns).out;
    };
    const std::string three_rows = "1 1\n2 1\n3 1\n|1\n2\n3\n";
    CHECK(convert("x,1,\"open\ny,2,fine\nz,3,12\"\n", "b") == three_rows);
    CHECK(convert("\"x,1,o\ny,2,\"\n\",3,o\"\n", "b") == three_rows);
    CHECK(convert("x,1,\"\r\n\"y,2,12\"\r\nz,3,\"never closed", "b") == three_rows);
    CHECK(convert("\"big\" band,1,o\n\"a \"\"b\"\"\",2,o\n", "a") ==
          "1 1\n2 1\n|\"big\" band\na \"b\"\n");
    // As pandas and spreadsheets quote a separator or a line break.
    CHECK(convert("\"x\n\nx\",1,o\ny,2,\"p,q\"\nz,3,\"p\nq\"\n", "b") == three_rows);
    CHECK(convert("x,1,\"p\n\n q\"\n", "c") == "1 1\n|p\\n\\n q\n");
  }
  check_table_refused("a\tb\nx\t\"open\ny\nz\t12\"\n", "a", "in.csv:3: the row has 1 cell");
}

TEST_CASE("dates and times are put in time order, in whatever spelling") {
  const std::vector<std::vector<std::string>> columns{
      {"12:05 AM", "7:15 am", "12:00 PM", "01:00 PM", "9PM"},
      {"9:30", "9:30:00.25", "9:30:00.5", "10:00"},
      {"2024-03-01 11:00 AM", "2024-03-01 01:00 p.m.", "2024-3-2", "2024/3/10"},
      {"2024-03-01T10:00:00+02:00", "2024-03-01T09:00:00Z", "2024-03-01 05:00:00 -0500"},
      {"2024-Feb-01", "2024-Apr-01"},
      {"02FEB2024", "01MAR2024:09:30:00", "01MAR24:10:00", "01APR2024"},
      {"31-Dec-99", "1 Feb 2024", "March 1st, 2024 at 9:30", "Sept. 2, 2024"},
      {"Fri Mar  1 09:30:00 2024", "Sat Mar 02 08:00:00 +0000 2024", "Mon, 4 Mar 2024 1:00 GMT"},
      {"9/Oct/2000:13:55:36 -0700", "1/Nov/2000:01:00:00 -0700"},
      {"12/31/2023", "1/2/2024", "2/1/2024 0:01"},
      {"31.12.2023", "2.1.2024", "1.2.2024"},
      {"31/12/23", "02/01/24", "01/02/24"},
      {"3/2/2024", "3/10/2024"},  // Either reading gives this order.
      {"Dec 2023", "1/2024", "2024-02"},
      {"January", "Feb", "April"},
      {"Monday", "Fri", "Sunday"},
      {"", "n/a", "9 May 2024", "10 May 2024"},
      {"999", " 1,137 ", "12,000,000.5"},
      {"1,137", "2,5", "999"},
      {"1.10.2", "1.2.3", "10.0.0.1"}};
  for (const std::vector<std::string>& keys : columns) {
    CHECK(keys_of({keys.rbegin(), keys.rend()}) ==
          replace_all(fmt::to_string(fmt::join(keys, "|")), " 1,137 ", "1,137"));
  }
}

TEST_CASE("dates that can be read in two ways need --date-format") {
  const std::vector<std::string> dates{"01/02/2024 9:30", "02/01/2024"};
  CHECK(has(keys_of(dates), "in.tsv:2: the dates in the column 'k' are ambiguous"));
  CHECK(has(keys_of(dates), "--date-format %d/%m/%Y"));
  CHECK(keys_of(dates, "k --date-format %d/%m/%Y") == "02/01/2024|01/02/2024 9:30");
  CHECK(keys_of(dates, "k --date-format %m/%d/%Y") == "01/02/2024 9:30|02/01/2024");
  CHECK(keys_of(dates, "k:text") == "01/02/2024 9:30|02/01/2024");
  CHECK(has(keys_of(dates, "k --date-format %Y-%m-%d"), "--date-format fits none of the columns"));
  CHECK(has(keys_of({"3/2/2024", "3/10/2024"}, "k:day"), "ambiguous"));
  CHECK(has(keys_of({"24-03-02", "24-04-01"}), "ambiguous"));
  CHECK(has(keys_of({"13/1/2024", "1/13/2024"}), "the month first in '1/13/2024'"));
}

TEST_CASE("bins of one column make several modes, and keep the empty ones between") {
  const Sandbox box;
  box.write("in.csv",
            "Date/Time,Lat\n2/28/2024 0:11:00,40.7690\n3/1/2024 23:59:59,40.7705\n"
            "2/28/2024 0:59:00,40.7686\n");
  CHECK(box.shell("spbench convert in.csv o.tns --columns Date/Time:day,Date/Time:hour,Lat:0.001 &&"
                  "cat o.tns o-mode-1.map o-mode-3.map && wc -l <o-mode-2.map")
            .out ==
        "1 1 1 2\n3 24 3 1\n2024-02-28\n2024-02-29\n2024-03-01\n40.769\n40.770\n40.771\n24\n");
  const std::vector<std::string> days{"1970-01-13", "1969-12-28"};
  CHECK(keys_of(days, "k:year") == "1969|1970");
  CHECK(keys_of(days, "k:week") == "1969-12-22|1969-12-29|1970-01-05|1970-01-12");
  CHECK(keys_of(days, "k:weekday") == "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday");
  CHECK(keys_of({"1 Feb 2024", "", "30 Nov 2023"}, "k:month") ==
        "|2023-11|2023-12|2024-01|2024-02");
  CHECK(keys_of({"1709285400", "1709287199.5"}, "k:15min --date-format %s") ==
        "2024-03-01 09:30:00|2024-03-01 09:45:00");
  CHECK(keys_of({"20240301", "20240228"}, "k:day --date-format %Y%m%d") ==
        "2024-02-28|2024-02-29|2024-03-01");
  CHECK(keys_of({"-14", "12"}, "k:10") == "-10|0|10");
  CHECK(has(keys_of(days, "k:hour"), "has no times of day"));
  CHECK(has(keys_of(days, "k:dya"), "must end in one of year, month"));
  CHECK(has(keys_of({"9:30"}, "k:day"), "in.tsv:2: '9:30' in the column 'k' has no year"));
  CHECK(has(keys_of({"1709285400"}, "k:day"), "%s for seconds since 1970"));
  CHECK(has(keys_of({"1", "n/a"}, "k:5"), "in.tsv:3: 'n/a' in the column 'k' is not a number"));
  CHECK(convert_table("a:day,a\nx,y\n", "a:day").out == "1 1\n|x\n");
}

TEST_CASE("a tensor's maps are not overwritten by those of another with the same stem") {
  const Sandbox box;
  box.write("in.csv", sales);
  const auto convert = [&](const std::string& arguments) {
    return box.shell("spbench convert in.csv " + arguments);
  };
  convert("s.tns --columns shop");
  CHECK(has(convert("s.npz --columns item").err, "the keys are in s.npz-mode-1.map"));
  CHECK(convert("s.npz --columns day").code == 0);
  CHECK(box.read("s.npz-mode-1.map") == "2024-03-01\n2024-03-02\n");
  CHECK(box.read("s-mode-1.map") == "Bonn\nUlm\n");
  CHECK(convert("s.tns --columns item").code == 0);
  box.shell("spbench convert s.tns s.bin");
  CHECK(convert("s.tns --columns item").code == 0);
  CHECK(has(convert("s.bin --columns shop").err, "s-mode-1.map may hold the keys of s.tns"));
  CHECK(box.read("s-mode-1.map") == "-1\n9\n10\n");
}

TEST_CASE("a faulty table is refused by its line, and leaves no file") {
  const std::string table = sales;
  check_table_refused(table, "day,store",
                      "in.csv:1: no column is named 'store'; this row names 'day', 'shop'");
  check_table_refused("a,b\n1,2\n3,4\n", "1,2", "no column is named '1'");
  check_table_refused("a,a\n1,2\n", "a", "several columns");
  check_table_refused("a,b\n", "a", "no rows");
  check_table_refused(table + "x,y,1\n", "day", "in.csv:6: the row has 3 cells");
  check_table_refused(table + "x,y,1,2,5\n", "day", "in.csv:6: the row has 5 cells");
  check_table_refused(table + "\"x\ny\",y,1,2\r\nx,y,1,\n", sales_columns,
                      "in.csv:8: the cell for the value is empty");
  check_table_refused(table + "x,\"y,1,2\nx,y,1,2\n", "day",
                      "in.csv:6: a quote in this row is never closed");
  check_table_refused(table + "x,\"y,1,2\nx,\"y\",1,2\n", "day", "in.csv:6: a quoted cell goes on");
  check_table_refused("a,v\nx,\"1,234\"\n", "a --value v",
                      "may be a decimal comma or group thousands");
  for (const char* value : {"\" 1,137 \"", "1 137", "1'137.5", "1\u00a0137", "\"1,137.5\""})
    check_table_refused(fmt::format("a,v\nx,{}\n", value), "a --value v", "thousands separators");
  check_table_refused(table, "day,shop --modes 1", "excludes --modes");

  const Sandbox box;
  box.write("o-mode-1.map", table);
  for (const std::string arguments :
       {"o.tns --columns day", "- --columns day", "p.tns --value sold", "p.tns --columns none",
        "p.mtx --columns day"})
    CHECK(box.shell("spbench convert o-mode-1.map " + arguments).code == 2);
  CHECK(box.shell("ls -A").out == "o-mode-1.map\nt.tns\n");
  CHECK(box.read("o-mode-1.map") == table);
}

}  // namespace spbench::test
