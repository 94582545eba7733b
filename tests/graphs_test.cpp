// Edge lists, KONECT, Octave, METIS and DLMC's .smtx.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/reading.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

TEST_CASE("two whole numbers a line are an edge list") {
  const std::string note = "read as an edge list";
  check_reads("1 2\n1 3\n2 5\n3 1\n", "5x5", "1 2 1\n1 3 1\n2 5 1\n3 1 1\n", note);
  check_reads("source,target\n7,2\n", "7x7", "7 2 1\n", note);
  check_reads("target,source\n7,2\n", "7x7", "7 2 1\n",
              "in:1: the first column of 'target,source' gives the rows");
  check_reads("1 2\n1 3\n# c\n3 1\n2 2\n2 0\n", "4x4", "2 3 1\n2 4 1\n4 2 1\n3 3 1\n3 1 1\n",
              "in:6: an index is 0");
  check_reads("1.0e+00 3.0e+00\n", "3x3", "1 3 1\n", note);
  check_reads("1 9007199254740993\n", "9007199254740993x9007199254740993", "1 9007199254740993 1\n",
              note);
  check_reads("# Directed graph\n# FromNodeId\tToNodeId\n0\t1\n2\t0\n", "3x3", "1 2 1\n3 1 1\n",
              note, named("web.tns"));
  check_reads("1 2 0.5\n3 1 2\n", "3x3", "1 2 0.5\n3 1 2\n", "", named("in", Dialect::edges));
  check_reads("1 2 0.5\n1 3 2\n", "3x3", "1 2 0.5\n1 3 2\n", note, named("g.edgelist"));
  check_reads("1 2 5 1200000000\n", "2x2", "1 2 5\n", "the fourth is ignored", named("g.edges"));
  ReadSettings settings;
  settings.dims = {4, 6};
  check_reads("1 2\n", "4x6", "1 2 1\n", note, settings);
  settings = {};
  settings.base = 1;
  check_refused("1 2\n3 0\n", "in:2:", "an index is 0", settings);
  check_refused("# FromNodeId ToNodeId\n1 2\n3 2.5\n", "in:3:", "not a whole number");
  check_refused("1 2\n3 4\n5 6\n7\n", "in:4:", "expected 2 fields");
  check_refused("# nothing\n", "in:", "the file is empty", named("in", Dialect::edges));
}

TEST_CASE("two columns stay a vector where the release read a sound one") {
  const std::string pairs = "1 2\n3 4\n";
  check_reads(pairs, "3", pairs, "--dialect edges", named("v.tns.gz"));
  check_reads(pairs, "3", pairs, "", named("in", Dialect::frostt));
  check_reads("index,value\n1,2\n3,4\n", "3", pairs, "as a title");
  check_reads("1 2.000000\n3 4.000000\n", "3", pairs,
              "in:1: the second number here is not a vertex id");
  for (const std::string last : {"6 0.5\n", "6 -1\n"})
    check_reads(pairs + "4 0\n5 1\n" += last, "6", pairs + "4 0\n5 1\n" += last,
                "in:5: the second number");
  ReadSettings settings;
  settings.dims = {9};
  check_reads(pairs, "9", pairs, "", settings);
  settings = {};
  settings.is_operand = true;
  check_reads(pairs, "3", pairs, "", settings);

  const Sandbox box;
  box.write("pairs.txt", pairs);
  const Outcome piped = box.shell("cat pairs.txt | spbench convert - -");
  CHECK(piped.out == pairs);
  CHECK(has(piped.err, "--dialect edges"));
  CHECK(box.shell("cat pairs.txt | spbench convert - - --dialect edges --header never").out ==
        "1 2 1\n3 4 1\n");
  CHECK(has(box.run("pairs.txt --col-modes each --dry-run").out, "col-modes=2"));
}

TEST_CASE("networkx's dictionaries give the weights") {
  const std::string lines =
      "1 2 {}\n2 3 {'weight': 2.5}\n3 1 {'c': '#f, g', 'weight': np.float64(-4.0)}\n"
      "1 1 {'edge_weight': 9}\n2 2 {\"weight\": 3} # c\n3 3 {'weight': '7'}\n3 2\n";
  const std::string entries = "1 2 1\n2 3 2.5\n3 1 -4\n1 1 1\n2 2 3\n3 3 7\n3 2 1\n";
  check_reads(lines, "3x3", entries, "edge list", named("g.tns"));
  check_reads("1,2,\"{'weight': 2.5}\"\r\n", "2x2", "1 2 2.5\n", "edge list");
  check_reads("1,2,{'weight': 4}\n", "2x2", "1 2 4\n", "edge list");
  check_reads("1 2 3 # {a}\n", "1x2", "1 2 3\n");
  check_refused(lines + "1 3 {'weight': None}\n", "in:8:", "'None' is not a number");
  check_refused(lines + "1 3 {'weight': 2\n", "in:8:", "found 4 fields");
  check_refused(lines + "1 3 {}" + std::string(1 << 20, ' ') + "}\n", "in:8:", "longer than 1 MiB");
}

TEST_CASE("KONECT's first comments give the symmetry and the shape, and its times are ignored") {
  check_reads(
      "% sym positive\n% 5 6 6\n1 2 4 1167609600\n2 3 1 1167609700\n3 3 2 1167609800\n4 1 0.5 "
      "1.5e9\n4 2 3 7\n",
      "6x6", "1 2 4\n2 1 4\n2 3 1\n3 2 1\n3 3 2\n4 1 0.5\n1 4 0.5\n4 2 3\n2 4 3\n");
  check_reads("% asym unweighted\n1\t4\n2 1 3\n2 2\n2 3\n2 4 5 99\n", "4x4",
              "1 4 1\n2 1 3\n2 2 1\n2 3 1\n2 4 5\n");
  check_reads("% bip unweighted\n1 4\n2 1\n", "2x4", "1 4 1\n2 1 1\n");
  check_reads("% bip unweighted\n% 1 3 9\n1 4\n", "3x9", "1 4 1\n");
  CHECK(spell(matrix_of("% sym positive\n1 2 4\n2 1 3\n")) == "1 2 7\n2 1 7\n");
  CHECK(spell(matrix_of("% sym positive\n1 2 4\n2 1 3\n",
                        {.modes = {}, .column_modes = {}, .duplicates = Duplicates::first})) ==
        "1 2 4\n2 1 4\n");
  for (const std::string comment : {"% symmetric", "% sym tensor of order 2", "# sym"})
    check_reads(comment + "\n2 1 4\n", "2x1", "2 1 4\n");
  check_refused("% sym unweighted\n% 3 3 3\n1 2\n", "in:2:", "declares 3 entries");
  check_refused("% asym unweighted\n% 1 3 3\n1 4\n", "in:3:", "outside the shape 3x3");
  check_refused("% asym positive\n1 2 3 4 5\n", "in:2:", "perhaps a weight and a time");
}

TEST_CASE("Octave's comments give the shape and the count") {
  const auto saved = [](const std::string& type, const std::string& lines) {
    return fmt::format(
        "# Created by Octave\n# name: A\n# type: {}\n# nnz: 2\n# rows: 5\n# columns: 6\n{}\n\n",
        type, lines);
  };
  check_reads(saved("sparse matrix", "1 1 2\n3 2 7\n"), "5x6", "1 1 2\n3 2 7\n");
  check_reads(saved("sparse bool matrix", "1 1 1\n3 2 1\n"), "5x6", "1 1 1\n3 2 1\n");
  const Sandbox box;
  box.write("c.txt", saved("sparse complex matrix", "1 1 (2,-0.5)\n3 2 (0,7)\n"));
  CHECK(has(box.shell("spbench convert c.txt c.mtx && cat c.mtx").out,
            "5 6 2\n1 1 2 -0.5\n3 2 0 7\n"));
  check_reads(saved("matrix", "1 2 3\n"), "1x2", "1 2 3\n",
              "in:3: each row of this dense Octave matrix");
  check_refused(saved("sparse matrix", "1 1 2\n"), "in:4:", "declares 2 entries");
  check_refused(saved("sparse matrix", "1 1 2\n6 1 2\n"), "in:8:", "outside the shape");
}

TEST_CASE("line i of a METIS graph lists the neighbours of vertex i") {
  const ReadSettings metis = named("m.graph");
  const std::string path = "1 2 1\n2 1 1\n2 4 1\n4 2 1\n";
  const std::string weighted = "1 2 5\n2 1 5\n2 4 2\n4 2 2\n";
  check_reads("% c\n4 2\n2\n% c\n4 1 \n\n2", "4x4", path, "", metis);
  check_reads("6 2\r\n 2\r\n1\t4\r\n\r\n2.0\r\n", "6x6", path, "", named("in", Dialect::metis));
  check_reads("4 2 001\n2 5\n1 5 4 2\n\n2 2\n\n\n", "4x4", weighted, "", metis);
  check_reads("4 2 10\n9 2\n9 1 4\n9\n9 2\n", "4x4", path, "", metis);
  check_reads("4 2 111 2\n7 8 9 2 5\n7 8 9 1 5 4 2\n7 8 9\n7 8 9 2 2\n", "4x4", weighted, "",
              metis);
  check_reads("1 2 3\n", "1x2", "1 2 3\n", "", metis);
  check_refused("4 2\n2\n1 4\n", "m.graph:1:", "lists 3 neighbours", metis);
  check_refused("4 2\n2\n1 4\n2\n", "m.graph:1:", "only one of its ends", metis);
  check_refused("4 2\n\n2\n1 4\n\n2\n", "m.graph:6:", "one too many", metis);
  check_refused("4 2\n2\n1 5\n", "m.graph:3:", "the neighbour 5", metis);
  check_refused("4 2\n2\n0 4\n", "m.graph:3:", "the neighbour 0", metis);
  check_refused("4 2 1\n2 5\n1 5 4\n", "m.graph:3:", "lacks its weight", metis);
  check_refused("4 2 10\n9 2\n\n", "m.graph:3:", "lacks a vertex weight", metis);
  check_refused("1 2\n2 3\n", "m.graph:2:", "pass --dialect edges", metis);
  check_refused("4 2\n2\n1 x\n", "m.graph:3:", "'x' is not a number", metis);
}

TEST_CASE("a .smtx file is a pattern in CSR") {
  const ReadSettings smtx = named("l.smtx");
  const std::string entries = "1 1 1\n1 4 1\n3 2 1\n";
  check_reads("3, 4, 3\n0 2 2 3 \n0 3 1 \n", "3x4", entries, "", smtx);
  check_reads("\xef\xbb\xbf% c\r\n3,4,3\r\n\r\n0,2,2,3\r\n0 3 1", "3x4", entries, "",
              named("in", Dialect::smtx));
  check_reads("2, 4, 0\n0 0 0\n", "2x4", "", "", smtx);
  check_refused("3, 4, 3\n0 2 3\n0 3 1\n", "l.smtx:2:", "expected 4 row offsets", smtx);
  check_refused("3, 4, 3\n0 2 1 3\n0 3 1\n", "l.smtx:2:", "never fall", smtx);
  check_refused("3, 4, 3\n0 2 2 3\n0 3\n", "l.smtx:3:", "expected 3 columns", smtx);
  check_refused("3, 4, 3\n0 2 2 3\n0 4 1\n", "l.smtx:3:", "the index 4 in mode 2", smtx);
  check_refused("3, 4, 3\n0 2 2 3\n0 3 1\n5 6 7\n", "l.smtx:4:", "ends after", smtx);
  check_refused("1, 4, 9000000000000000000\n0 9000000000000000000\n0\n", "l.smtx:3:", "but found 1",
                smtx);
}

TEST_CASE("METIS and .smtx lines may pass 1 MiB") {
  constexpr Index leaves = 200000;
  std::string hub;
  std::string spokes;
  std::string first_row;
  for (Index i = 2; i <= leaves + 1; ++i) {
    hub += fmt::format("{} ", i);
    spokes += "1\n";
    first_row += fmt::format("1 {} 1\n", i);
  }
  for (const bool as_pipe : {false, true}) {
    const RawTensor star = read(fmt::format("{} {}\n{}\n{}", leaves + 1, leaves, hub, spokes),
                                named("s.graph"), as_pipe)
                               .tensor;
    CHECK(star.entry_count() == 2 * leaves);
    CHECK(spell(star).starts_with(first_row));
    ReadSettings from_one = named("s.smtx");
    from_one.base = 1;
    CHECK((spell(read(fmt::format("1, {0}, {1}\n0 {1}\n{2}\n", leaves + 1, leaves, hub), from_one,
                      as_pipe)
                     .tensor) == first_row));
  }
}

}  // namespace spbench::test
