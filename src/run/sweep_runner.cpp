#include "run/sweep_runner.hpp"

#include <fmt/format.h>

#include <utility>

#include "backends/cuda/executor.hpp"
#include "backends/plugin/user_plugin.hpp"
#include "base/text.hpp"
#include "dense/operand_file.hpp"
#include "measure/result_file.hpp"
#include "ops/gcn/blas.hpp"
#include "plan/environment.hpp"
#include "tensor/entry_hash.hpp"
#include "tensor/flatten.hpp"

namespace spbench {
namespace {

void describe_input(const LoadedMatrix& loaded, const std::string& hash, Record& record) {
  const Matrix& matrix = loaded.matrix;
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
  if (!loaded.partition) return;
  record.nnz = loaded.partition->total_entries;
  record.rows = loaded.partition->total_rows;
  record.cols = loaded.partition->total_columns;
  record.imbalance = loaded.partition->imbalance;
}

}  // namespace

SweepRunner::SweepRunner(const RunOptions& options, const DoneCases& done, Observer& observer)
    : options_(options),
      done_(done),
      observer_(observer),
      compiler_(options.compiler),
      environment_(describe_environment(compiler_)),
      plugins_(user_variants(options)),
      kernels_(select_kernels(options, !compiler_.fault(), observer, plugins_)) {
  if (options.mpi) environment_.libraries.emplace("mpi", Ranks::world().library());
  if (uses(Device::cuda)) cuda::describe(environment_);
  for (const Kernel& kernel : kernels_) {
    const Variant* variant = kernel.variant;
    if (is_library(*variant) && !variant->plugin->absence())
      environment_.libraries.emplace(variant->name, variant->plugin->version());
  }
  if (std::ranges::count(operations(options), Op::gcn) > 0 && !gcn::Blas::absence())
    environment_.libraries.emplace("openblas", gcn::Blas::instance().version());
}

bool SweepRunner::uses(Device device) const {
  return std::ranges::count(kernels_, device, &Kernel::device) > 0;
}

std::vector<SweepRunner::PlannedCase> SweepRunner::plan(const Job& job,
                                                        std::optional<std::size_t> order,
                                                        bool is_complex) const {
  std::vector<std::string> flattenings{
      options_.each_column_mode ? "each" : modes_text(options_.flatten.column_modes)};
  if (order && options_.each_column_mode) {
    flattenings.clear();
    for (const FlattenOptions& flattening : list_flattenings(options_, *order))
      flattenings.push_back(modes_text(flattening.column_modes));
  }
  const InputTraits traits{order ? kept_modes(options_.flatten, *order).size() : 0, is_complex};
  const std::vector<Case> cases = expand_sweep(options_, kernels_, traits);

  // Neighbours stay together, since they are the ones that get compared.
  const std::size_t total = flattenings.size() * cases.size();
  const auto cut = [&](std::size_t share) {
    return (total * share + job.share.count - 1) / job.share.count;
  };
  std::vector<PlannedCase> planned;
  for (std::size_t i = cut(job.share.index - 1); i < cut(job.share.index); ++i) {
    const Case& which = cases[i % cases.size()];
    const std::string& column_modes = flattenings[i / cases.size()];
    planned.push_back({which, column_modes, start_record(job, which, column_modes)});
  }
  return planned;
}

std::vector<std::string> SweepRunner::case_names(const Job& job,
                                                 std::optional<std::size_t> order) const {
  std::vector<std::string> names;
  for (const PlannedCase& planned : plan(job, order)) {
    for (const Record& record : planned.records()) names.push_back(record.name);
  }
  return names;
}

bool SweepRunner::names_depend_on_order() const {
  return options_.each_column_mode || std::ranges::any_of(kernels_, [&](const Kernel& kernel) {
           return std::ranges::any_of(kernel.format->parameters, [&](const Parameter& parameter) {
             return parameter.resolve != nullptr &&
                    options_.format_parameters.contains(std::string(parameter.name));
           });
         });
}

Record SweepRunner::start_record(const Job& job, const Case& which,
                                 const std::string& column_modes) const {
  Record record = identify(job.label, which, options_, column_modes);
  record.file = display_name(job.input);
  record.host = environment_.host;
  record.cpu = environment_.cpu;
  record.compiler = environment_.compiler;
  if (which.kernel.device == Device::cuda) {
    record.gpu = environment_.gpu;
    const auto nvrtc = environment_.libraries.find("nvrtc");
    record.compiler.reset();
    if (nvrtc != environment_.libraries.end()) record.compiler = "NVRTC " + nvrtc->second;
  }
  if (which.kernel.variant->is_prebuilt) record.compiler.reset();
  record.version = environment_.version;
  return record;
}

bool SweepRunner::is_done(const PlannedCase& planned) const {
  return std::ranges::all_of(planned.records(),
                             [&](const Record& record) { return done_.contains(record.name); });
}

void SweepRunner::open_result_file() {
  const Ranks& ranks = ranks_of(options_);
  if (!options_.result_file.empty() && ranks.is_first()) result_file_.emplace(options_.result_file);
  wants_result_ = ranks.max(result_file_ ? 1 : 0) == 1;
}

void SweepRunner::start(bool is_one_of_several) {
  warn_about_machine();
  memory::set_limit(options_.memory_limit);
  try {
    ranks_of(options_).together([&] {
      operand_ = options_.operand_file.empty() ? make_filled_operand(options_.fill, options_.seed)
                                               : read_operand(options_.operand_file, observer_);
    });
  } catch (const Error&) {
    if (!is_one_of_several) throw;
    operand_fault_ = std::current_exception();
  }
}

void SweepRunner::finish() {
  if (result_file_)
    observer_.on_warning(options_.result_file + " was not written: no case gave a right result");
}

void SweepRunner::warn_about_machine() {
  if (compiler_.fault() && uses(Device::cpu)) {
    observer_.on_warning(fmt::format(
        "{}; only built-in kernels can run until --cxx or $CXX names a working compiler",
        *compiler_.fault()));
  }
  if (compiler_.cache_fault()) {
    observer_.on_warning("kernels are not cached: " + *compiler_.cache_fault());
  }
  const auto most = std::ranges::max(expand_sweep(options_, kernels_), {},
                                     [](const Case& c) { return c.problem.threads; });
  if (most.problem.threads > environment_.cores) {
    observer_.on_warning(fmt::format(
        "{} threads outnumber the {} that this process may use; --threads max takes one a core",
        most.problem.threads,
        counted(static_cast<Index>(environment_.cores), "physical core", "physical cores")));
  }
  if (ranks_of(options_).outnumber_cores())
    observer_.on_warning(
        "the ranks outnumber the cores that they may use, so the times mean little");
  if (openmp_pins_threads() && options_.binding != RunOptions().binding) {
    observer_.on_warning(
        "--bind has no effect, since OMP_PROC_BIND or OMP_PLACES pins the threads");
  }
}

void SweepRunner::run(const Job& job, bool records_failure) {
  memory::set_limit(options_.memory_limit);
  const Ranks& ranks = ranks_of(options_);
  std::optional<std::size_t> order;
  std::set<std::string> wanted;
  const auto wants = [&](const FlattenOptions& flattening, std::size_t file_order) {
    if (!order) {
      for (const PlannedCase& planned : blaming(job.input, [&] { return plan(job, file_order); })) {
        if (!is_done(planned)) wanted.insert(planned.column_modes);
      }
      order = file_order;
    }
    return wanted.contains(modes_text(flattening.column_modes));
  };
  const auto was_measuring = [&] { return ranks.gather(is_measuring_ ? 1 : 0).front() == 1; };
  const auto fail = [&](const Error& error) {
    observer_.on_input_error(error);
    if (records_failure) report_failure(job, order, error);
  };
  try {
    if (operand_fault_) std::rethrow_exception(operand_fault_);
    ranks.together([&] {
      for_each_flattening(
          job.input, options_, observer_,
          [&](LoadedMatrix& loaded) { run_matrix(loaded, job, order.value_or(0)); }, wants);
    });
  } catch (const Error& error) {
    // What fails once the cases have begun is the output, which would fail for every input.
    if (was_measuring()) throw;
    fail(error);
  } catch (const std::bad_alloc&) {
    if (was_measuring()) throw;
    fail(ResourceError(display_name(job.input) + ": the system ran out of memory"));
  }
}

void SweepRunner::run_matrix(LoadedMatrix& loaded, const Job& job, std::size_t order) {
  const Matrix& matrix = loaded.matrix;
  const std::string hash = fingerprint(matrix, ranks_of(options_));
  std::vector<Case> cases;
  std::vector<Record> blanks;
  for (PlannedCase& planned : plan(job, order, matrix.is_complex || operand_->is_complex())) {
    if (planned.column_modes != modes_text(loaded.flattening.column_modes)) continue;
    const auto earlier = done_.find(planned.record.name);
    if (earlier != done_.end() && earlier->second.value_or(hash) != hash) {
      throw InputError(fmt::format("{} has changed since {} was recorded; start a new result file",
                                   display_name(job.input), earlier->first));
    }
    if (is_done(planned)) continue;
    operand_->check_shape({matrix, planned.which.problem}, planned.which.problem);
    describe_input(loaded, hash, planned.record);
    cases.push_back(planned.which);
    blanks.push_back(std::move(planned.record));
  }

  const auto save_first_result = [&](const CaseResult& result) {
    if (!std::exchange(wants_result_, false)) return;
    write_result(result, result_file_ ? &*result_file_ : nullptr, ranks_of(options_));
    result_file_.reset();
  };
  // What any rank has thrown so far is about the input.
  ranks_of(options_).wait_for_all();
  is_measuring_ = true;
  for (const Record& blank : blanks) recorded_.insert(blank.name);
  run_rounds({matrix, *operand_, compiler_, options_, observer_, save_first_result, &loaded.matrix,
              loaded.partition ? &*loaded.partition : nullptr},
             cases, blanks, done_);
  observer_.on_matrix_done();
  is_measuring_ = false;
}

void SweepRunner::report_failure(const Job& job, std::optional<std::size_t> order,
                                 const Error& error) {
  for (PlannedCase& planned : plan(job, order ? order : job.order)) {
    if (recorded_.contains(planned.record.name)) continue;
    planned.record.status = Status::skipped;
    planned.record.reason = error.what();
    for (const Record& record : planned.records()) {
      if (!done_.contains(record.name)) observer_.on_record(record);
    }
  }
  observer_.on_matrix_done();
}

}  // namespace spbench
