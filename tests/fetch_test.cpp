#include <fmt/format.h>

#include "base/json_value.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/http_server.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

using Request = HttpServer::Request;

constexpr const char* fetched_file = "d/matmul_5-5-5.tns.gz";

/// Every command that it runs has the test's own server for its mirror.
struct FetchBox : Sandbox {
  std::string archive;

  FetchBox() {
    shell("spbench gen --like matmul_5 -o made.tns.gz");
    archive = read("made.tns.gz");
  }

  Outcome with(const HttpServer& server, const std::string& line = "spbench fetch matmul_5") const {
    return shell(fmt::format("export no_proxy='*' SPBENCH_DATA=d SPBENCH_MIRROR={}; {}",
                             server.url(), line));
  }

  HttpServer::Answer plainly() const {
    return [this](const Request& request) { return http_file(archive, request.range_start); };
  }

  void leave_part(const std::string& bytes) const {
    shell("mkdir -p d");
    write(std::string(fetched_file) + ".part", bytes);
  }

  bool holds_only_archive() const {
    return shell("ls -A d").out == "matmul_5-5-5.tns.gz\n" && read(fetched_file) == archive;
  }
};

std::string without_last(std::string bytes, std::size_t count) {
  return bytes.erase(bytes.size() - count);
}

std::string requests_from(const std::vector<std::size_t>& starts) {
  std::string log;
  for (const std::size_t start : starts) log += fmt::format("/matmul_5-5-5.tns.gz@{} ", start);
  return log;
}

}  // namespace

TEST_CASE("fetch prints the path and the citation, and asks only once") {
  const FetchBox box;
  const HttpServer server(box.plainly());
  const Outcome first = box.with(server);
  CHECK(first.code == 0);
  CHECK(first.out == std::string(fetched_file) + '\n');
  CHECK((has(first.err, "Formidable Repository") && !has(first.err, "warning")));
  CHECK(box.holds_only_archive());
  CHECK(box.with(server).out == first.out);
  CHECK(has(box.with(server, "spbench list").out, fetched_file));
  CHECK(box.with(server, "spbench fetch matmul_5 no-such-tensor").code == 2);
  CHECK(server.log() == requests_from({0}));
}

TEST_CASE("frostt:NAME is fetched for a run, but not for a dry one") {
  const FetchBox box;
  const HttpServer server(box.plainly());
  const std::string run =
      "spbench run frostt:matmul_5 --variant reference --samples 1 --col-modes each";
  CHECK(has(box.with(server, run + " --dry-run").out,
            "matmul_5-5-5/spmv/csr/reference/t1/col-modes=3\n"));
  CHECK(server.log().empty());
  CHECK(Json::parse(box.with(server, run + " --emit json").out)["results"][2]["nnz"] == 125);
}

TEST_CASE("a download goes on after cut connections, a busy server and a redirect") {
  const FetchBox box;
  const HttpServer server([&](const Request& request) {
    const std::string whole = http_file(box.archive, request.range_start);
    const std::vector answers{without_last(whole, 100),
                              http_response(503),
                              std::string(),
                              without_last(whole, 30),
                              http_response(302, "", "Location: /moved\r\n"),
                              whole};
    return answers.at(request.number);
  });
  CHECK(box.with(server).code == 0);
  CHECK(box.holds_only_archive());
  const std::size_t size = box.archive.size();
  CHECK(server.log() == requests_from({0, size - 100, size - 100, size - 100, size - 30}) +
                            fmt::format("/moved@{} ", size - 30));
}

TEST_CASE("a part file is resumed, or else replaced") {
  const FetchBox box;
  const std::size_t size = box.archive.size();
  const auto log_after = [&](const std::string& part, const HttpServer::Answer& answer) {
    box.shell("rm -rf d");
    box.leave_part(part);
    const HttpServer server(answer);
    CHECK(box.with(server).code == 0);
    CHECK(box.holds_only_archive());
    return server.log();
  };
  const auto ignoring_ranges = [&](const Request& /*request*/) {
    return http_file(box.archive, 0);
  };
  CHECK(log_after(box.archive.substr(0, 50), box.plainly()) == requests_from({50}));
  CHECK(log_after(box.archive, box.plainly()) == requests_from({size}));
  CHECK(log_after(box.archive.substr(0, 50), ignoring_ranges) == requests_from({50, 0}));
  CHECK(log_after(box.archive.substr(0, 40) + "of another", box.plainly()) ==
        requests_from({50, 0}));
  CHECK(log_after(box.archive + "longer than the file", box.plainly())
            .starts_with(requests_from({size + 20})));
}

TEST_CASE("what is not the archive never gets its name") {
  const FetchBox box;
  std::string damaged = box.archive;
  damaged[damaged.size() - 6] ^= 1;
  const std::vector<std::pair<std::string, std::string>> answers{
      {http_response(404), "404"},
      {http_response(200, "<html>Sign in</html>"), "not gzip"},
      {http_response(200, ""), "not gzip"},
      {http_response(200, damaged), "bad archive"},
      {http_response(200, without_last(box.archive, 9)), "bad archive"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 4000000000000000000\r\n\r\nx", "the disk has"}};
  for (const auto& answer : answers) {
    const HttpServer server([&](const Request& /*request*/) { return answer.first; });
    const Outcome outcome = box.with(server);
    CHECK(outcome.code == 4);
    CHECK(has(outcome.err, answer.second));
    CHECK(box.shell("ls -A d").out.empty());
    CHECK(server.log() == requests_from({0}));
  }
}

TEST_CASE("a tensor that differs from the catalogue is kept, with a warning") {
  const FetchBox box;
  const HttpServer server(box.plainly());
  const Outcome outcome = box.with(server, "spbench fetch nips --dir e");
  CHECK(outcome.out == "e/nips.tns.gz\n");
  CHECK(has(outcome.err, "its shape is 25x25x25, but the catalogue says 2482x2862x14036x17"));
  CHECK(has(outcome.err, "it has 125 entries"));
}

TEST_CASE("concurrent jobs download a tensor once") {
  const FetchBox box;
  const HttpServer server(box.plainly());
  // The lock is held until both have said that they wait for it.
  box.leave_part("");
  const Outcome outcome = box.with(server, fmt::format(R"(exec 9>>{}.part; flock 9; touch a b
      for job in a b; do (exec 9>&-; spbench fetch matmul_5 2>$job) & done
      for try in $(seq 6000); do grep -q waiting a && grep -q waiting b && break; sleep 0.01; done
      flock -u 9; wait; cat a b | grep -c waiting)",
                                                       fetched_file));
  CHECK(outcome.out == fmt::format("{0}\n{0}\n2\n", fetched_file));
  CHECK(box.holds_only_archive());
  CHECK(server.log() == requests_from({0}));
}

TEST_CASE("a download goes through the proxy") {
  const FetchBox box;
  const HttpServer origin(box.plainly());
  const HttpServer proxy(box.plainly());
  CHECK(
      box.with(origin,
               fmt::format("unset no_proxy NO_PROXY; export http_proxy={}; spbench fetch matmul_5",
                           proxy.url()))
          .code == 0);
  CHECK(proxy.log() == origin.url() + requests_from({0}));
  CHECK(origin.log().empty());
}

TEST_CASE("a SuiteSparse matrix is fetched by its group and name, from either layout of mirror") {
  for (const std::string folder : {"/MM", ""}) {
    const FetchBox box;
    box.shell("mkdir m");
    box.write("m/m.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 5\n1 3 2\n");
    box.write("m/m_b.mtx", "%%MatrixMarket matrix array real general\n3 1\n7\n8\n9\n");
    box.shell("tar czf m.tar.gz m");
    const HttpServer server([&](const Request& request) {
      return request.target == folder + "/G/m.tar.gz" ? http_file(box.read("m.tar.gz"), 0)
                                                      : http_response(404);
    });
    const Outcome run = box.with(server,
                                 "spbench run suitesparse:G/m --variant reference --samples 1 "
                                 "--fill u --write-result - -o r.csv");
    CHECK(run.out == "1 7\n2 5\n3 2\n");
    CHECK(has(run.err, "Davis and Hu"));
    CHECK(has(box.read("r.csv"), "\nm/spmv/csr/reference/t1/fill=u,"));
    const std::string requests = server.log();
    CHECK(box.with(server, "spbench fetch suitesparse:G/m").out == "d/suitesparse/G/m.tar.gz\n");
    for (const std::string name : {"m", "G/", "../m", "G/../m", "G/m?x"})
      CHECK(box.with(server, "spbench fetch 'suitesparse:" + name + "'").code == 2);
    CHECK(server.log() == requests);
    const Outcome missing = box.with(server, "spbench fetch suitesparse:G/M");
    CHECK(missing.code == 4);
    CHECK(has(missing.err, "with their capitals"));
    CHECK(box.shell("ls -A d/suitesparse/G").out == "m.tar.gz\n");
  }
}

}  // namespace spbench::test
