#include "spbench/run.hpp"

#include <fmt/format.h>

#include "bench/case_name.hpp"
#include "bench/environment.hpp"
#include "bench/load.hpp"
#include "bench/operand_file.hpp"
#include "bench/result_file.hpp"
#include "bench/rounds.hpp"
#include "bench/validate.hpp"
#include "core/text.hpp"
#include "formats/plugin/user_plugin.hpp"
#include "io/file_names.hpp"
#include "tensor/entry_hash.hpp"

namespace spbench {
namespace {

class Runner {
 public:
  Runner(const RunOptions& options, Observer& observer)
      : options_(options),
        observer_(observer),
        compiler_(options.compiler),
        environment_(describe_environment(compiler_)),
        plugins_(user_variants(options)),
        kernels_(select_kernels(options, !compiler_.fault(), observer, plugins_)),
        planned_cases_(expand_sweep(options, kernels_)) {}

  void run() {
    const std::vector<std::string> labels = label_inputs(options_.inputs);
    if (!options_.result_file.empty()) result_file_.emplace(options_.result_file);
    for (const auto& [format, variant] : kernels_) {
      if (is_library(*variant) && !variant->plugin->absence())
        environment_.libraries.emplace(variant->name, variant->plugin->version());
    }
    observer_.on_start(environment_);
    warn_about_machine();
    operand_ = options_.operand_file.empty() ? make_filled_operand(options_.fill, options_.seed)
                                             : read_operand(options_.operand_file, observer_);
    for (std::size_t i = 0; i < labels.size(); ++i) run_input(options_.inputs[i], labels[i]);
    if (result_file_) {
      observer_.on_warning(options_.result_file + " was not written: no case gave a right result");
    }
  }

 private:
  void warn_about_machine() {
    if (compiler_.fault()) {
      observer_.on_warning(fmt::format(
          "{}; only built-in kernels can run until --cxx or $CXX names a working compiler",
          *compiler_.fault()));
    }
    if (compiler_.cache_fault()) {
      observer_.on_warning("kernels are not cached: " + *compiler_.cache_fault());
    }
    const auto most =
        std::ranges::max(planned_cases_, {}, [](const Case& c) { return c.problem.threads; });
    if (most.problem.threads > environment_.cores) {
      observer_.on_warning(fmt::format(
          "{} threads outnumber the {} that this process may use; --threads max takes one a core",
          most.problem.threads,
          counted(static_cast<Index>(environment_.cores), "physical core", "physical cores")));
    }
    if (openmp_pins_threads() && options_.binding != RunOptions().binding) {
      observer_.on_warning(
          "--bind has no effect, since OMP_PROC_BIND or OMP_PLACES pins the threads");
    }
  }

  void run_input(const std::string& path, const std::string& label) {
    has_records_ = false;
    memory::set_limit(options_.memory_limit);
    try {
      for_each_flattening(path, options_, observer_,
                          [&](const LoadedMatrix& loaded) { run_matrix(loaded, path, label); });
    } catch (const Error& error) {
      // What fails once the cases have begun is the output, which would fail for every input.
      if (is_measuring_) throw;
      observer_.on_input_error(error);
      // A lone input's error says it all, and should not replace earlier results in a file.
      if (options_.inputs.size() > 1 && !has_records_) report_unloaded(path, label, error);
    }
  }

  void run_matrix(const LoadedMatrix& loaded, const std::string& path, const std::string& label) {
    const Matrix& matrix = loaded.matrix;
    const InputTraits traits{matrix.order(), matrix.is_complex || operand_->is_complex()};
    const std::vector<Case> cases =
        blaming(path, [&] { return expand_sweep(options_, kernels_, traits); });
    for (const Case& which : cases)
      operand_->check_shape(matrix.columns, which.problem.op, which.problem.k);
    const std::string hash = fingerprint(matrix);
    const auto save_first_result = [&](const Case& which, const ResultView& result) {
      if (result_file_) write_result(matrix.rows, which, result, *result_file_);
      result_file_.reset();
    };
    const Bench bench{matrix, *operand_, compiler_, options_, observer_, save_first_result};

    is_measuring_ = has_records_ = true;
    std::vector<Record> blanks;
    for (const Case& which : cases) {
      Record& record = blanks.emplace_back(
          start_record(path, label, which, modes_text(loaded.flattening.column_modes)));
      record.fingerprint = hash;
      record.order = matrix.order();
      record.dims = shape_text(matrix.sizes);
      record.nnz = matrix.nnz();
      record.rows = matrix.rows.count;
      record.cols = matrix.columns.count;
      record.row_dims = matrix.rows.sizes;
      record.column_dims = matrix.columns.sizes;
      record.load_ms = loaded.load_ms;
      record.flatten_ms = loaded.flatten_ms;
    }
    run_rounds(bench, cases, blanks);
    observer_.on_matrix_done();
    is_measuring_ = false;
  }

  void report_unloaded(const std::string& path, const std::string& label, const Error& error) {
    const std::string column_modes =
        options_.each_column_mode ? "each" : modes_text(options_.flatten.column_modes);
    for (const Case& which : planned_cases_) {
      Record record = start_record(path, label, which, column_modes);
      record.status = Status::skipped;
      record.reason = error.what();
      observer_.on_record(record);
    }
    observer_.on_matrix_done();
  }

  Record start_record(const std::string& path, const std::string& label, const Case& which,
                      const std::string& column_modes) const {
    Record record = identify(label, which, options_, column_modes);
    record.file = display_name(path);
    record.host = environment_.host;
    record.cpu = environment_.cpu;
    if (!which.kernel.variant->built_in) record.compiler = environment_.compiler;
    record.version = environment_.version;
    return record;
  }

  const RunOptions& options_;
  Observer& observer_;
  Compiler compiler_;
  Environment environment_;
  std::vector<Variant> plugins_;
  std::vector<Kernel> kernels_;
  std::vector<Case> planned_cases_;  ///< As far as they are known without a tensor.
  std::unique_ptr<Operand> operand_;
  std::optional<ByteSink> result_file_;
  bool has_records_ = false;
  bool is_measuring_ = false;
};

}  // namespace

void run(const RunOptions& options, Observer& observer) {
  validate(options);
  memory::set_limit(options.memory_limit);
  Runner(options, observer).run();
}

}  // namespace spbench
