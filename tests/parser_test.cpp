#include <fmt/format.h>

#include <array>

#include "data/io/text/fast_lines.hpp"
#include "data/io/text/line_reader.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

template <std::size_t Count>
std::string pick(Random& random, const std::array<const char*, Count>& choices) {
  return choices[random.below(Count)];
}

std::string random_index(Random& random, bool may_be_zero) {
  Index limit = 10;
  for (Index digits = random.below(4) == 0 ? random.below(18) : 1; digits > 0; --digits)
    limit *= 10;
  const Index index = random.below(limit) + (may_be_zero ? 0 : 1);
  return fmt::format(random.below(40) == 0 ? fmt::runtime("+00{}") : fmt::runtime("{}"), index);
}

std::string random_value(Random& random) {
  if (random.below(3) == 0) return fmt::format("{}", random.real() * 1e3);
  if (random.below(2) == 0)
    return random_index(random, true) +
           pick(random,
                std::array{"", ".", ".0", ".000000", ".00000000", ".000000001", ".5", "e2"});
  return pick(random,
              std::array{"-0", "+2", ".5", "-1.25E-3", "1.5D+01", "nan", "-inf", "1e-400", "1.234",
                         "0.000000000000000000000000000000000000000000000000000000125"});
}

/// Mostly common lines, with rare spellings among them and, for some seeds, faults.
std::string random_file(Index seed) {
  Random random(seed);
  const Index order = 1 + random.below(seed % 7 == 0 ? 20 : 4);
  const std::string separator = pick(random, std::array{" ", " ", "\t", ","});
  const std::string end = pick(random, std::array{"\n", "\n", "\r\n", " \n"});
  std::string text;
  for (Index line = 0, lines = 3 + random.below(60); line < lines; ++line) {
    if (random.below(12) == 0) text += pick(random, std::array{"\n", "# 1 2 3\n", ",,\n"});
    if (seed % 4 == 0 && random.below(30) == 0)
      text += pick(random, std::array{"x", "-", "1.5", "7 7 "});
    for (Index mode = 0; mode < order; ++mode)
      text += random_index(random, seed % 3 == 0) + separator;
    text += random_value(random) + (random.below(15) == 0 ? " // c\n" : end);
  }
  if (seed % 5 == 0) text.pop_back();
  return text;
}

/// All that a reading gives: the entries and the remarks, or the error.
std::string outcome(const std::string& text, std::size_t chunk_bytes, bool as_pipe) {
  ReadSettings settings;
  settings.chunk_bytes = chunk_bytes;
  std::string result;
  const std::string error = error_of([&] {
    const LoadedTensor loaded = read(text, settings, as_pipe);
    result = spell(loaded.tensor) + remarks_of(loaded);
  });
  return result + error;
}

/// The fast path takes no line that starts with a blank.
std::string for_slow_path(const std::string& text) { return ' ' + replace_all(text, "\n", "\n "); }

}  // namespace

TEST_CASE("the fast path takes common lines, and stops at any other") {
  const std::string common = "1 22 3\n123456789012 4 5.000000\r\n7 8 -0.25 \n";
  const std::string text = common + " 9 9 9\n" + std::string(Chunk::padding, '\0');
  FastRules rules;
  rules.allows_point = true;
  rules.index_ends.fill(INT64_MAX);
  Entries entries(2);
  entries.resize(8);
  Index count = 0;
  const char* stop =
      parse_fast_lines(text.data(), &text[text.size() - Chunk::padding], rules, entries, count);
  entries.resize(count);
  CHECK(stop == &text[common.size()]);
  CHECK(entries.coordinates[0] == Buffer<Index>{1, 123456789012, 7});
  CHECK(entries.values == Buffer<double>{3, 5, -0.25});
}

TEST_CASE("the fast and the slow path agree at every chunk size and thread count") {
  Index refused = 0;
  constexpr Index seeds = 60;
  for (Index seed = 1; seed <= seeds; ++seed) {
    const std::string text = random_file(seed);
    const std::string expected = outcome(for_slow_path(text), 1 << 18, false);
    refused += expected.ends_with("no error") ? 0U : 1U;
    for (const int threads : {1, 2, 5}) {
      const Workers workers(threads);
      // A few files get every size; the rest a stride, each from another start.
      const Index stride = seed <= 4 ? 1 : 131;
      for (Index size = 1 + seed % stride; size <= text.size() + stride; size += stride) {
        INFO("seed " << seed << ", chunks of " << size << ", threads " << threads);
        REQUIRE(outcome(text, size, (size + seed) % 2 == 0) == expected);
      }
    }
  }
  CHECK(refused > 3);
  CHECK(refused < seeds / 2);
}

TEST_CASE("the paths also agree under a declared shape, symmetry and arrays") {
  const std::string body = "1 1 1\n2 1 2\n3 1 3\n2 2 4\n3 3 5\n3 2 6\n";
  const std::string banner = "%%MatrixMarket matrix ";
  for (const std::string& text :
       {"2\n3 3\n" + body, "2\n3 3\n" + body + "0 1 1\n", "2\n3 3\n" + body + "4 1 1\n",
        "2\n4 4\n" + body + "0 1 1\n1 0 1\n", banner + "coordinate real symmetric\n3 3 6\n" + body,
        banner + "coordinate real general\n3 3 7\n" + body + "1 0 1\n",
        banner + "coordinate pattern general\n3 3 4\n1 1\n2 2\n3 1\n3 3\n",
        banner + "coordinate pattern general\n3 3 4\n1 1\n2 2\n3 1\n3 3 3\n",
        banner + "array real symmetric\n3 3\n1\n2.5\n3\n4\n5\n6\n"}) {
    for (Index size = 1; size <= text.size(); ++size) {
      INFO(text << "in chunks of " << size);
      REQUIRE(outcome(text, size, size % 2 == 0) == outcome(for_slow_path(text), 1 << 18, false));
    }
  }
}

}  // namespace spbench::test
