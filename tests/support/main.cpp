#define CATCH_CONFIG_RUNNER
#include <fmt/format.h>

#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/system/topology.hpp"
#include "support/catch.hpp"

#if __has_include(<catch2/catch_test_case_info.hpp>)
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#endif

namespace spbench::test {
namespace {

// Catch2 2 cannot skip a test, so the exit code tells ctest.
bool has_skipped = false;

/// A call of add_test_case, in ctest_cases.cmake.in, for each test.
void print_cases_for_ctest() {
  for (const auto& test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
    const Catch::TestCaseInfo& info = test.getTestCaseInfo();
    std::string filter;
    for (const char c : info.name) {
      if (std::ispunct(static_cast<unsigned char>(c)) != 0) filter += '\\';
      filter += c;
    }
    fmt::print("add_test_case([==[{}: {}]==] [==[{}]==])\n",
               std::filesystem::path(info.lineInfo.file).stem().string(), info.name, filter);
  }
}

}  // namespace

bool has_part(const std::string& part, bool is_there) {
  if (is_there) return true;
  const char* required = std::getenv("SPBENCH_TEST_PARTS");
  if (required != nullptr &&
      fmt::format(",{},", required).find(',' + part + ',') != std::string::npos)
    FAIL("SPBENCH_TEST_PARTS requires " << part << ", which is missing");
  WARN("skipped, since it needs " << part);
  has_skipped = true;
  return false;
}

}  // namespace spbench::test

int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "--list-for-ctest") {
    spbench::test::print_cases_for_ctest();
    return EXIT_SUCCESS;
  }
  spbench::Topology::current();
  if (Catch::Session().run(argc, argv) != 0) return EXIT_FAILURE;
  return spbench::test::has_skipped ? TEST_SKIP_CODE : EXIT_SUCCESS;
}
