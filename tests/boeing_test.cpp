// Rutherford-Boeing and Harwell-Boeing.
#include <fmt/format.h>

#include "data/io/text/fortran_fields.hpp"
#include "support/catch.hpp"
#include "support/reading.hpp"

namespace spbench::test {
namespace {

/// A matrix of 2 rows, 3 columns and 4 entries, unless `type` goes on to say otherwise.
std::string boeing_file(const std::string& formats, const std::string& body,
                        const std::string& type = "RUA 2 3 4 0", int right_hand_lines = 0) {
  return fmt::format("{:72}{:8}\n{:14}{:14}{:14}{:14}{:14}\n{}\n{}\n{}", "1 title", "KEY", 3, 1, 1,
                     1, right_hand_lines, type, formats, body);
}

constexpr const char* boeing_entries = "1 1 1\n1 2 -2\n2 2 -3\n2 3 5\n";

}  // namespace

TEST_CASE("Fortran's fields may touch, or be wider or narrower than declared") {
  const std::string touching = "1245\n1122\n 1.000E+00-2.000E+00-3.000E+00 5.000E+00\n";
  const std::string file = boeing_file("(4I1)(4I1)(4E10.3)", touching);
  check_reads(file, "2x3", boeing_entries);
  check_reads(replace_all(file, "\n", "  \r\n") + "\n", "2x3", boeing_entries);
  check_reads(
      boeing_file("(3I2) (3I4) (1P,3D12.3)", " 1 2 4\n 5\n1 1 2\n2\n1.0D0 -2.0D0 -3.0D0\n5.0D0"),
      "2x3", boeing_entries);
  check_reads(boeing_file("(4I2) (4I2) (4F4.1)",
                          fmt::format("{:72}00000001\n{:72}00000002\n{:72}00000003\n", " 1 2 4 5",
                                      " 1 1 2 2", " 1.0-2.0-3.0 5.0")),
              "2x3", boeing_entries);
  check_reads(boeing_file("(4I1) (4I1) (4E10.3) (4E10.3)",
                          "F  1\n" + touching + " 9.000E+00 9.000E+00\n", "RUA 2 3 4 0", 1),
              "2x3", boeing_entries);
  check_reads(boeing_file("(4I1) (4I1) (4F3.1)", "1245\n1122\n 10-20-30 50\n"), "2x3",
              boeing_entries, "in:7: a value has no decimal point");
}

TEST_CASE("a Fortran field is read as Fortran reads it") {
  const auto real = [](const char* format, const char* field) {
    return FortranFormat::parse(format).read_real(field);
  };
  CHECK(real("(4D20.12)", "-.125D+02") == -12.5);
  CHECK(real("(4E20.12)", "1.5-101") == 1.5e-101);
  CHECK(real("(4E20.12)", "0.25E 02") == 25);
  CHECK(real("(1P4E20.12)", "2.5E+00") == 2.5);
  CHECK(real("(1P,4F8.2)", "2.5") == 0.25);
  CHECK(real("(4(1X,ES12.3E3))", "1234") == 1.234);
  CHECK(FortranFormat::parse("(4(1X,ES12.3E3))").width == 13);
  for (const char* field : {"*****", "1.5E", "1.5-2.5", "1.0E999"})
    CHECK(has(error_of([&] { real("(4E20.12)", field); }), "the value"));
  for (const char* format : {"", "(4A8)", "(0I4)", "(4I0)", "(I4,E12.3)"})
    CHECK(has(error_of([&] { FortranFormat::parse(format); }), "is not understood"));
}

TEST_CASE("Rutherford-Boeing has every kind of value and of symmetry") {
  const std::string one = "1 2 2\n2\n";
  const auto square = [&](const std::string& type, const std::string& format,
                          const std::string& values) {
    return boeing_file("(3I2) (3I2) " + format, one + values, type + " 2 2 1 0");
  };
  check_reads(square("psa", "", ""), "2x2", "2 1 1\n1 2 1\n");
  check_reads(square("iza", "(4I4)", "  -7\n"), "2x2", "2 1 -7\n1 2 7\n");
  const Matrix complex = matrix_of(square("cha", "(1F4.1)", " 1.5\n-2.0\n"));
  CHECK(spell(complex) ==
        spell(matrix_of(
            "%%MatrixMarket matrix coordinate complex general\n2 2 2\n2 1 1.5 -2\n1 2 1.5 2\n")));
  CHECK(complex.extras[0] == 2);
  CHECK(matrix_of(square("iua", "(1I20)", "9007199254740993\n")).extras[0] == 1);
  check_reads(boeing_file("(3I2) (3I2) (3I2)", "1 2 3\n2 1\n4 4\n", "isa 2 2 2 0"), "2x2",
              "2 1 4\n1 2 4\n", "in:3: the file declares a symmetry");
  check_refused(boeing_file("(3I2) (3I2) (3I2)", "1 2 3\n2 1\n4 5\n", "isa 2 2 2 0"),
                "in:3:", "both (2, 1) and (1, 2)");
  check_reads(boeing_file("(3I2)", "1 1 1\n", "rua 5 2 0 0"), "5x2", "");
}

TEST_CASE("a faulty Rutherford-Boeing file is refused") {
  const auto file = [](const std::string& body, const std::string& type = "iua 2 3 4 0") {
    return boeing_file("(4I2) (4I2) (4I2)", body, type);
  };
  const std::string body = " 1 2 4 5\n 1 1 2 2\n 1-2-3 5\n";
  check_reads(file(body), "2x3", boeing_entries);
  check_refused(file(body, "rse 2 3 4 9"), "in:3:", "elemental");
  check_refused(file(body, "isa 2 3 4 0"), "in:3:", "only a square matrix");
  check_refused(file(" 1 2 4 5\n 1 1 2 2\n"), "in:3:", "cut short");
  check_refused(file(" 1 2 4 5\n 1 1 2 2\n 1-2-3"), "in:7:", "expected 4 numbers");
  check_refused(file(body + " 7\n"), "in:8:", "goes on past");
  check_refused(file(replace_all(body, "2 2", "2 3")), "in:6:", "the row index 3");
  check_refused(file(replace_all(body, "4 5", "4 4")), "in:", "must run from 1 to 5");
  check_refused(file(replace_all(body, "2 4", "4 2")), "in:", "never fall");
  check_refused(file(body, "iua 2 3 2000000000000000000 0"), "in:7:", "row index");
}

}  // namespace spbench::test
