#include <archive.h>

#include "base/system/cache.hpp"
#include "data/io/bytes/byte_sink.hpp"
#include "support/catch.hpp"
#include "support/reading.hpp"

namespace spbench::test {
namespace {

std::string compress(int filter, const std::string& bytes) {
  return pack(ARCHIVE_FORMAT_RAW, filter, {{"data", bytes}});
}

std::string tar(const Members& members) {
  return pack(ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_NONE, members);
}

std::string content_or_error(const std::string& bytes) {
  std::string entries;
  const std::string error = error_of([&] { entries = spell(read(bytes, {}, true).tensor); });
  return error == "no error" ? entries : error;
}

std::string long_text(Index lines) {
  Random random(1);
  std::string text;
  for (Index i = 1; i <= lines; ++i) {
    text += std::to_string(i) + ' ' + std::to_string(1 + random.below(99999)) + " 1\n";
  }
  return text;
}

auto filters() {
  return Catch::Generators::values(
      {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2});
}

}  // namespace

TEST_CASE("compressed streams are read whole, in however many members") {
  const int filter = GENERATE(filters());
  INFO("filter " << filter);
  const std::string text = long_text(40000);
  CHECK((content_or_error(compress(filter, text)) == text));
  CHECK((content_or_error(compress(filter, text.substr(0, 11)) +
                          compress(filter, text.substr(11, 300000)) +
                          compress(filter, text.substr(300011))) == text));
  CHECK(content_or_error(
            compress(filter, tar({{"._t.tns", {"\0\5\26\7", 4}}, {"t.tns", clean}}))) == clean);
  CHECK(has(content_or_error(compress(filter, "")), "empty"));
  CHECK(content_or_error(compress(filter, std::string(clean) + "1 1\n"))
            .starts_with("in:5: expected"));
}

TEST_CASE("a stream that is cut or changed anywhere is refused, or reads the same") {
  const ScratchFolder folder;
  const std::string path = folder.path() / GENERATE("t.gz", "t.zst", "t.xz", "t.bz2");
  const std::string text = long_text(30);
  ByteSink sink(path);
  sink.write(text);
  sink.finish();
  const std::string bytes = read_file(path);
  for (std::size_t length = 16; length < bytes.size(); ++length) {
    INFO(path << ", at byte " << length << " of " << bytes.size());
    CHECK(content_or_error(bytes.substr(0, length)).starts_with("in: the "));

    std::string changed = bytes;
    changed[length] ^= 0x10;
    const std::string outcome = content_or_error(changed);
    INFO(outcome);
    CHECK((outcome == text || has(outcome, "corrupt") || has(outcome, "cut short")));
  }
}

TEST_CASE("a damaged later member does not pass for the end of the file") {
  const int filter = GENERATE(filters());
  const std::string second = compress(filter, "3 2 2 1\n");
  INFO("filter " << filter);
  CHECK(content_or_error(compress(filter, clean) + second.substr(0, second.size() - 5))
            .starts_with("in: the "));
  CHECK(content_or_error(compress(filter, clean) + second.substr(0, 3)).starts_with("in: the "));
  CHECK(content_or_error(compress(filter, clean) + 'x' + second.substr(1)).starts_with("in: the "));
}

TEST_CASE("the checksum around a tar archive is verified") {
  std::string bytes =
      compress(ARCHIVE_FILTER_GZIP, tar({{"t.tns", clean}}) + std::string(1 << 20, '\0'));
  bytes[bytes.size() - 6] ^= 1;
  CHECK(has(content_or_error(bytes), "checksum"));
}

TEST_CASE("an archive's tensor is the only one, or the one named like it") {
  const int format =
      GENERATE(ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FORMAT_ZIP);
  const auto open = [&](const Members& members) {
    return content_or_error(pack(format, ARCHIVE_FILTER_NONE, members));
  };
  const std::string other = "1 1 9\n";
  CHECK(
      open({{"d/", ""}, {"README", "1 2 3"}, {"mode-1.map", "ant\nbee\n"}, {"data.txt", clean}}) ==
      clean);
  CHECK(open({{"in_b.mtx", other}, {"in.tns", clean}, {"z.tns", other}}) == clean);
  CHECK(open({{"web/web_coord.tns", other}, {"web/web.tns", clean}}) == clean);
  CHECK(open({{"in.txt", "About this data"}, {"data.tns", clean}}) == clean);
  CHECK(open({{"t.tns.gz", compress(ARCHIVE_FILTER_GZIP, clean)}}) == clean);
  CHECK(has(open({{"a.tns", clean}, {"b.tns", other}}), "several tensors"));
  CHECK(has(open({{"data.csv", "1,1,1\n2\n"}, {"labels.txt", "1 5\n"}}), "several tensors"));
  CHECK(open({{"license-plates.tns", clean}, {"labels.txt", "1 5\n"}}) == clean);
  CHECK(open({{"data.tns", clean}, {"in.txt", "About\n2019 was the year\n"}}) == clean);
  CHECK(has(open({{"README", "hello"}}), "holds no tensor"));
  CHECK(has(open({{"[Content_Types].xml", "<?xml"}}), "save the sheet as CSV"));
  CHECK(open({{"a.tns", other}, {"in.tns", "1 1 1\n2\n"}}).starts_with("in:2: expected"));

  const std::string whole = pack(format, ARCHIVE_FILTER_NONE, {{"t.tns", long_text(3000)}});
  CHECK(has(content_or_error(whole.substr(0, whole.size() / 2)), "cut short"));
}

TEST_CASE("archives nested without end are refused") {
  std::string bytes = clean;
  for (int depth = 0; depth < 9; ++depth) bytes = compress(ARCHIVE_FILTER_GZIP, bytes);
  CHECK(has(content_or_error(bytes), "nested too deeply"));
}

TEST_CASE("a right-hand side never stands in for its matrix") {
  const std::string side = "%%MatrixMarket matrix array real general\n2 1\n7\n8\n";
  const std::string boeing = "Title\n2 1 1 0\npua 2 1 1 0\n(2I3) (1I3)\n  1  2\n  2\n";
  const std::string matlab = std::string("MATLAB 5.0 MAT-file") + '\0';
  const auto in_both_orders = [&](const std::string& path, const std::string& bytes) {
    const std::string beside = path.substr(0, path.find('.')) + "_b.mtx";
    std::string first = content_or_error(tar({{beside, side}, {path, bytes}}));
    CHECK(content_or_error(tar({{path, bytes}, {beside, side}})) == first);
    return first;
  };
  for (const char* path : {"a/a.rb", "a.rb", "a.dat"})
    CHECK(in_both_orders(path, boeing) == "2 1 1\n");
  CHECK(has(in_both_orders("a/a.rb", replace_all(boeing, "pua", "pue")), "elemental"));
  CHECK(has(in_both_orders("a/a.mat", matlab), "MATLAB"));
  CHECK(has(in_both_orders("a.dat", std::string(9, '\0')), "binary data"));
  CHECK(in_both_orders("a/a.txt", "Some notes\n") == "1 1 7\n2 1 8\n");
}

TEST_CASE("KONECT's archive gives its graph") {
  CHECK(content_or_error(tar({{"g/ent.g.name", "1\n2\n"},
                              {"g/out.g", "% asym unweighted\n1 2\n"},
                              {"g/meta.g", "name: g\n"}})) == "1 2 1\n");
}

TEST_CASE("a side file does not tie with the tensor") {
  for (const Members& members :
       {Members{{"d.tns", clean}, {"out.log", "1 x\n"}, {"load.rb", "puts 1\n"}},
        Members{{"q/q.graph", "1 2\n3\n"}, {"q/q.tns", clean}},
        Members{{"load.rb", "puts 1\n"}, {"data.txt", clean}}})
    CHECK(content_or_error(tar(members)) == clean);
  CHECK(content_or_error(tar({{"e/e.node_labels", "1,1\n"}, {"e/e.edges", "1,2\n"}})) == "1 2 1\n");
}

}  // namespace spbench::test
