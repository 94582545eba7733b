#include "support/c_plugin.hpp"

#include <fmt/format.h>

#include "base/json_value.hpp"

namespace spbench::test {
namespace {

constexpr const char* c_plugin = R"(#include <spbench/plugin.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef PREPARE
#define PREPARE strcpy(plan->detail, "mood=good"); plan->format_bytes = 77
#endif
#ifndef COMPUTE
#define COMPUTE
#endif
#ifndef RELEASE
#define RELEASE
#endif
#ifndef VERSION
#define VERSION SPBENCH_PLUGIN_VERSION
#endif
int answer(void);
int omp_get_num_places(void);
static int prepare(const struct spbench_problem* p, struct spbench_plan* plan) {
  (void)p, (void)plan;
  PREPARE;
  return SPBENCH_OK;
}
static int compute(const struct spbench_problem* p, struct spbench_plan* plan, const void* x, void* y) {
  const SPBENCH_INDEX *offsets = (const SPBENCH_INDEX*)p->row_offsets, *columns = (const SPBENCH_INDEX*)p->column_indices;
  (void)plan;
  COMPUTE;
  for (int64_t row = 0; row < p->rows; ++row) {
    double sum = 0;
    for (int64_t e = offsets[row]; e < offsets[row + 1]; ++e) sum += ((const double*)p->values)[e] * ((const double*)x)[columns[e]];
    ((double*)y)[row] = sum;
  }
  return SPBENCH_OK;
}
static void release(struct spbench_plan* plan) { (void)plan; RELEASE; }
const struct spbench_plugin* spbench_get_plugin(void) {
  static const struct spbench_plugin plugin = {sizeof plugin, VERSION, SPBENCH_SPMV, 0, prepare, compute, release};
  return &plugin;
}
)";

}  // namespace

void write_c_plugin(const Sandbox& box, const std::string& name, const std::string& macro) {
  box.write(name, fmt::format("#define {}\n{}", macro, c_plugin));
}

Outcome run_c_plugin(const Sandbox& box, const std::string& macro, const std::string& arguments) {
  write_c_plugin(box, "mine.c", macro);
  return box.run("t.tns --format csr --threads 2 --plugin mine.c " + arguments);
}

std::string outcomes_in(const std::string& json) {
  std::string text;
  const Json document = Json::parse(json);
  for (const Json& record : document["results"]) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", record["variant"].get<std::string>(),
                        record["status"].get<std::string>());
    if (record["reason"].is_string()) text += ": " + record["reason"].get<std::string>();
  }
  return text;
}

}  // namespace spbench::test
