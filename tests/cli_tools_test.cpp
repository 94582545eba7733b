#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/json_value.hpp"
#include "kernels/registry.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

TEST_CASE("--version, --help and list") {
  const Sandbox box;
  CHECK(box.shell("spbench --version").out.starts_with("spbench 0."));
  CHECK(has(box.shell("spbench run --help").out, "spbench run --tns nips.tns"));
  CHECK(has(box.shell("spbench list").out, "merge path"));
  const Json kernels =
      Json::parse(box.shell("spbench list --emit json --cxx /no/compiler").out)["kernels"];
  REQUIRE_FALSE(kernels.empty());
  for (const Json& kernel : kernels) {
    CHECK(kernel["reason"].is_null() == kernel["available"]);
    if (kernel["device"] == "cuda") continue;
    const Variant& variant = *find_variant(kernel["variant"].get<std::string>()).variant;
    if (!variant.is_prebuilt || variant.name == "reference")
      CHECK(kernel["available"] == variant.is_prebuilt);
  }
}

TEST_CASE("source prints a whole translation unit for one case") {
  const Sandbox box;
  CHECK(has(box.shell("spbench source --variant merge --k 5 --dtype f32").out,
            "Product<float, 5, CaseLayout>;\n\nextern \"C\" const Phases spbench_phases = "
            "CsrMerge<Case, U32>"));
  CHECK(box.shell(fmt::format("spbench source t.tns --format slim --values ones > k.cpp && '{}' "
                              "-std=c++17 -fsyntax-only k.cpp",
                              test_compiler().path))
            .code == 0);
  CHECK(has(box.read("k.cpp"), "U8, ConstantValues<"));
  CHECK(box.shell("spbench source --variant all").code == 2);
  CHECK(has(box.shell("spbench source --variant reference").err, "built beforehand"));
}

TEST_CASE("info, worked by hand") {
  const Sandbox box;
  box.write("d.tns", std::string(clean) + "1 1 1 2\n");
  const Json info = Json::parse(box.shell("spbench info d.tns --emit json").out)["tensors"][0];
  CHECK(info["nnz"] == 4);
  CHECK(info["density"] == 4.0 / 18);
  CHECK(info["duplicates"] == 1);
  CHECK(info["empty_slices"] == Json{1, 0, 0});
  CHECK(info["distinct_values"] == 3);
  CHECK(info["row_lengths"]["max"] == 2);
  CHECK(info["format_bytes"]["csr"] == 4 * 4 + 4 * 12);
  CHECK(has(box.shell("spbench info t.tns").out, "  +---+\n  |@ @|\n  | @ |\n  |  @|\n  +---+\n"));
  CHECK(has(box.shell("spbench info t.tns --modes 1,3 --col-modes each").out,
            "3, from mode 3\n  columns"));
  CHECK(has(box.shell("printf '2\\n4 5\\n' | spbench info -").out, "4x5"));
}

TEST_CASE("convert keeps every bit through every form") {
  const Sandbox box;
  Random random(1);
  std::string text = "1 1 -0\n1 2 5e-324\n1 3 -inf\n1 4 nan\n1 5 1.7976931348623157e+308\n";
  for (Index row = 2; row < 20000; ++row) {
    const auto value = std::bit_cast<double>(random.below(UINT64_MAX));
    if (std::isfinite(value))
      text += fmt::format("{} {} {}\n", row, 1 + random.below(Index{1} << 40), value);
  }
  box.write("0.tns", text);
  std::string previous = "0.tns";
  for (const char* next : {"1.mtx.gz", "2.bin.zst", "3.ttx.xz", "4.tns.bz2", "5.bin", "6.tns"}) {
    REQUIRE(box.shell(fmt::format("spbench convert {} {}", previous, next)).code == 0);
    previous = next;
  }
  CHECK((spell(read(box.read("6.tns")).tensor) == text));
  CHECK(box.read("1.mtx.gz").starts_with("\x1f\x8b"));
  CHECK(box.shell("spbench convert t.tns t.bin && spbench convert t.bin -").out == clean);
  CHECK(box.read("t.bin").size() == 20 + 4 * (5 + 3 * 4 + 4));
}

TEST_CASE("convert projects and flattens") {
  const Sandbox box;
  const auto converted = [&](const std::string& name, const std::string& options) {
    box.shell(fmt::format("spbench convert t.tns {} {}", name, options));
    return replace_all(box.read(name), "%%MatrixMarket matrix coordinate real general\n", "");
  };
  CHECK(converted("o.tns", "--modes 1,2 --duplicates first") == "1 1 2\n1 2 1.5\n3 2 -8\n");
  CHECK(converted("o.mtx", "") == "3 3 4\n1 1 2\n1 3 4\n2 2 1.5\n3 3 -8\n");
  CHECK(converted("o.mtx", "--compact never") == "6 3 4\n1 1 2\n1 3 4\n2 2 1.5\n6 3 -8\n");
  CHECK(converted("o.tns", "--modes 1,2 --col-modes 1") == "1 1 6\n2 1 1.5\n2 3 -8\n");
  CHECK(converted("o.tns", "--dims 4x2x3") == std::string("3 4\n4 2 3\n") + clean);
  CHECK(converted("o.tns", "--dims 4,2,3 --header never") == clean);
  CHECK(box.shell("printf '3 3\\n2 0\\n' | spbench convert - -").out == "1 2\n3\n2 0\n3 3\n");
}

TEST_CASE("a convert that fails leaves what was there") {
  const Sandbox box;
  std::string text;
  for (int row = 1; row < 5000; ++row) text += fmt::format("{} {} 1\n", row, row * 7919 % 4999 + 1);
  box.write("long.tns", text);
  for (const char* name : {"o.tns", "o.tns.gz"}) {
    box.write(name, "earlier");
    const Outcome full = box.shell(fmt::format("ulimit -f 4; spbench convert long.tns {}", name));
    CHECK(full.code == 4);
    CHECK(has(full.err, "cannot write"));
    CHECK(box.read(name) == "earlier");
  }
  CHECK(box.shell("spbench convert t.tns t.tns").code == 2);
  CHECK(has(box.shell("spbench convert t.tns o.h5").err, ".tns .mtx"));
  CHECK(box.shell("LC_ALL=C ls -A").out == "long.tns\no.tns\no.tns.gz\nt.tns\n");
}

}  // namespace spbench::test
