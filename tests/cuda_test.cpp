// Nothing here needs a GPU. With the CUDA toolkit, NVRTC compiles the kernels, and tests/emulator
// runs them.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json_value.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "kernels/formats/kernel_source.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

bool has_toolkit() { return has_part("cuda", !emulator_folder().empty()); }

Outcome emulated(const Sandbox& box, const std::string& line, const std::string& settings = "") {
  return box.shell(fmt::format("export LD_LIBRARY_PATH='{}' XDG_CACHE_HOME=\"$PWD\" {}; {}",
                               emulator_folder(), settings, line));
}

Json emulated_run(const std::string& arguments, const std::string& settings = "") {
  return Json::parse(
      emulated(Sandbox(), "spbench run t.tns --device cuda --samples 2 --emit json " + arguments,
               settings)
          .out);
}

std::string gpu_script(const std::string& arguments) {
  return fmt::format("python3 '{}/scripts/gpu.py' {} --spbench \"$program\"",
                     source_folder().string(), arguments);
}

std::string planned_names(const std::string& arguments) {
  return Sandbox().run("t.tns --dry-run " + arguments).out;
}

}  // namespace

TEST_CASE("without a GPU its cases are skipped with the reason, and the CPU's still run") {
  const Sandbox box;
  const std::string run = "export CUDA_VISIBLE_DEVICES=; spbench run t.tns --samples 1 ";
  const Outcome alone = box.shell(run + "--device cuda");
  CHECK(alone.code == 4);
  CHECK((has(alone.err, "no usable GPU") || has(alone.err, "built without CUDA")));
  const Outcome both = box.shell(run + "--device cpu,cuda --variant reference,vector --emit json");
  const Json records = Json::parse(both.out)["results"];
  CHECK(records[0]["status"] == "ok");
  CHECK(records[1]["status"] == "skipped");
  CHECK(records[1]["device"] == "cuda");
}

TEST_CASE("the GPU script says once that there is no GPU") {
  const Outcome outcome = Sandbox().shell("export CUDA_VISIBLE_DEVICES=; " + gpu_script("all out"));
  CHECK(outcome.code == 1);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.starts_with("every case was skipped: "));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
}

TEST_CASE("a bundle's programs start, whichever side of the folder a flag is on") {
  for (const char* arguments : {"bundle --without-toolkit b", "bundle b --without-toolkit"}) {
    const Outcome outcome =
        Sandbox().shell(gpu_script(arguments) +
                        " && LD_LIBRARY_PATH=b/lib b/spbench --version && b/race.py --help");
    INFO(outcome.err);
    CHECK(outcome.code == 0);
  }
}

TEST_CASE("the device is an axis, and a kernel on the GPU has one case whatever the threads") {
  CHECK(planned_names("--device cuda --threads 2,4") ==
        "t/spmv/csr/rows/t1/device=cuda\nt/spmv/csr/cusparse/t1/device=cuda\n"
        "t/spmv/slim/slim/t1/device=cuda\n");
  CHECK(planned_names("--device cpu,cuda --variant merge,ell --threads 1") ==
        "t/spmv/csr/merge/t1\nt/spmv/csr/merge/t1/device=cuda\nt/spmv/ell/ell/t1\n");
  CHECK(planned_names("--variant cusparse") == "t/spmv/csr/cusparse/t1/device=cuda\n");
  CHECK_FALSE(has(planned_names("--variant all"), "cuda"));
  const Sandbox box;
  CHECK(has(box.run("t.tns --device cuda --format ell").out, "it runs with --device cpu only"));
  CHECK(has(box.run("t.tns --device cpu --variant vector").out, "with --device cuda only"));
  CHECK(has(box.run("t.tns --device cuda --op mul").out, "cuda runs spmv and spmm only"));
  CHECK(has(box.shell("spbench source --device cuda --format slim").out, "__global__"));
}

TEST_CASE("NVRTC compiles every kernel") {
  if (!has_toolkit()) return;
  const Team team(1, Binding::none);
  const std::vector matrices{matrix_of("1 1 2\n1 2 2\n3 2 2\n"), matrix_of("1 1 -1\n2 1 3\n"),
                             random_matrix(
                                 40, 40, [](Random&, Index) { return 30; },
                                 [](Random& r) { return small_count(r) + ".1"; })};
  const std::vector<Problem> problems{{},
                                      {.dtype = Dtype::f32, .index_width = IndexWidth::bits64},
                                      {.k = 16},
                                      {.dtype = Dtype::f32, .k = 70, .layout = Layout::column}};
  std::set<std::string> sources{paste_headers({"kernels/backends/cuda/stream.kernel.hpp"})};
  for (const auto& [format, variant] : cuda::variants()) {
    for (const Matrix& matrix : matrices) {
      for (const Problem& problem : problems)
        sources.insert(
            backend_for(Device::cuda)
                .source(plan_kernel(variant, spmm_primitive(), {matrix}, problem, team)));
    }
  }
  for (const std::string& source : sources)
    CHECK(cuda::compile(source, 90, false).cubin.starts_with("\177ELF"));
  CHECK(has(error_of([] { cuda::compile("oops", 90, false); }), "kernel.cu(1)"));
  CHECK(has(error_of([] { cuda::compile("", 11, false); }), "the GPU is an sm_11"));
}

TEST_CASE("every kernel is right on the emulator") {
  if (!has_toolkit()) return;
  const Outcome sweep = emulated(Sandbox(), gpu_script("sweep"));
  INFO(sweep.out << sweep.err);
  CHECK(sweep.code == 0);
  CHECK(has(sweep.out, "passed: 30 cases with --k 16"));
}

TEST_CASE("only launches are timed, and cuSPARSE gets its fastest algorithm") {
  if (!has_toolkit()) return;
  for (const char* arguments : {"--op spmv", "--k 4 --transpose-b --cold"}) {
    const Json document = emulated_run(std::string("--variant rows,cusparse ") + arguments);
    CHECK(document["environment"]["gpu"] == "Emulator");
    CHECK(has(document["environment"]["gpu_driver"], "CUDA "));
    const Json& rows = document["results"][0];
    CHECK(rows["compute_ms"] == 1);
    CHECK(rows["limit_ms"] == 1);
    CHECK(rows["gpu"] == "Emulator");
    CHECK(rows["compiler"] == "NVRTC 0.1");
    const Json& cusparse = document["results"][1];
    CHECK(cusparse["compute_ms"] == 2);
    CHECK(cusparse["detail"] == "algorithm=csr_alg2");
    CHECK(cusparse["compile_ms"] == 0);
  }
}

TEST_CASE("the GPU gives the CPU's result, and caches its kernels") {
  if (!has_toolkit()) return;
  const Sandbox box;
  const std::string run =
      "spbench run t.tns --samples 1 --k 2 --fill d --reorder degree -o r.json ";
  const std::string expected = box.shell(run + "--variant reference --write-result -").out;
  REQUIRE_FALSE(expected.empty());
  for (const bool cached : {false, true}) {
    CHECK(emulated(box, run + "--device cuda --format slim --write-result -").out == expected);
    CHECK(Json::parse(box.read("r.json"))["results"][0]["compile_cached"] == cached);
  }
  CHECK(has(emulated(box, "spbench report r.json -o -").out, "Emulator"));
}

TEST_CASE("what the GPU cannot hold is skipped, and a failed call is never a time") {
  if (!has_toolkit()) return;
  const auto reason = [](const std::string& arguments, const std::string& settings) {
    return emulated_run(arguments, settings)["results"][0]["reason"];
  };
  CHECK(has(reason("--k 1000", "EMULATOR_MEMORY=9000"), "of GPU memory, but only"));
  CHECK(has(reason("--dtype i32 --values ones", ""), "f64 and f32 only"));
  CHECK(has(reason("", "EMULATOR_FAILS=cuInit"), "no usable GPU: cuInit failed"));
  for (const std::string call : {"cuMemAlloc", "cuMemcpyHtoD", "cuLaunchKernel", "cuMemcpyDtoH"}) {
    const Json records = emulated_run("--variant rows,slim", "EMULATOR_FAILS=" + call)["results"];
    CHECK(records[0]["status"] == "failed");
    CHECK(has(records[0]["reason"], call + " failed"));
    CHECK(has(records[1]["reason"], "an earlier case left the GPU unusable"));
  }
}

TEST_CASE("an algorithm that cuSPARSE refuses leaves the others to run") {
  if (!has_toolkit()) return;
  const Json record =
      emulated_run("--k 4 --variant cusparse", "EMULATOR_TOO_LARGE=1")["results"][0];
  CHECK(record["status"] == "ok");
  CHECK(record["detail"] == "algorithm=csr_alg1");
}

}  // namespace spbench::test
