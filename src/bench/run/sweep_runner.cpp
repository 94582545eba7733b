#include "bench/run/sweep_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bench/measure/result_file.hpp"
#include "bench/plan/run_options.hpp"
#include "bench/plan/second_tensor.hpp"
#include "bench/plan/sweep.hpp"
#include "bench/run/rounds.hpp"
#include "data/dense/operand_file.hpp"
#include "data/tensor/entry_hash.hpp"

namespace spbench {
namespace {

void describe_input(const LoadedMatrix& loaded, const std::string& hash, Record& record) {
  const Matrix& matrix = loaded.matrix;
  record.fingerprint = hash;
  record.synthetic = loaded.is_synthetic;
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

/// For an operation that keeps the modes, `--compact` is about each mode, and not about the matrix.
RunOptions loading_options(RunOptions options) {
  if (std::ranges::all_of(operations(options), &Operation::takes_tensor))
    options.flatten.compaction = Compaction::automatic;
  return options;
}

void require_same_tensor(const Job& job, const std::string& case_name, const std::string& hash,
                         const Progress& progress) {
  const auto earlier = progress.by_name.find(case_name);
  if (earlier == progress.by_name.end() || earlier->second.fingerprint.value_or(hash) == hash)
    return;
  throw InputError(fmt::format("{} has changed since {} was recorded; start a new result file",
                               display_name(job.input), case_name));
}

}  // namespace

SweepRunner::SweepRunner(const SweepPlan& plan, EventObserver& events)
    : plan_(plan), options_(plan.options()), events_(events) {
  const Processes& processes = processes_for(options_.mpi);
  if (!options_.result_file.empty() && processes.is_first())
    result_file_.emplace(options_.result_file);
  wants_result_ = processes.max(result_file_ ? 1 : 0) == 1;
}

void SweepRunner::start(bool is_one_of_several) {
  memory::set_limit(options_.memory_limit);
  try {
    processes_for(options_.mpi).together([&] {
      operands_ = options_.operand_file.empty() ? make_filled_operands(options_.fill, options_.seed)
                                                : read_operand(options_.operand_file, events_);
      if (!options_.mpi) second_tensor_ = load_second_tensor(options_, events_);
    });
  } catch (const Error&) {
    if (!is_one_of_several) throw;
    operand_fault_ = std::current_exception();
  }
}

bool SweepRunner::is_owed(const PlannedCase& planned, const Progress& progress) const {
  return progress.rounds_of(planned.records()) < options_.rounds;
}

void SweepRunner::run(const Job& job, const Progress& progress) {
  memory::set_limit(options_.memory_limit);
  const Processes& processes = processes_for(options_.mpi);
  std::optional<std::size_t> order;
  std::set<std::string> wanted;
  const auto wants = [&](const FlattenOptions& flattening, std::size_t file_order) {
    if (!order) {
      for (const auto& planned : blaming(job.input, [&] { return plan_.cases(job, file_order); })) {
        if (is_owed(planned, progress)) wanted.insert(planned.column_modes);
      }
      order = file_order;
      events_.send({.kind = Event::Kind::loaded, .count = file_order});
    }
    return wanted.contains(modes_text(flattening.column_modes));
  };
  const auto was_measuring = [&] { return processes.gather(is_measuring_ ? 1 : 0).front() == 1; };
  const auto fail = [&](const Error& error) {
    events_.send(Event::of_error(Event::Kind::input_error, error));
  };
  try {
    if (operand_fault_) std::rethrow_exception(operand_fault_);
    processes.together([&] {
      // If the file changes while it loads, the record must not pass for the new one's.
      if (processes.is_first()) plan_.sources().look_at(job.input);
      for_each_flattening(
          job.input, load_settings(loading_options(options_)), events_,
          [&](LoadedMatrix& loaded) { run_matrix(loaded, job, order.value_or(0), progress); },
          wants);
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

void SweepRunner::run_matrix(LoadedMatrix& loaded, const Job& job, std::size_t order,
                             const Progress& progress) {
  const Matrix& matrix = loaded.matrix;
  const Processes& processes = processes_for(options_.mpi);
  const std::string hash = fingerprint(matrix, processes);
  std::vector<OwedCase> cases;
  Event start{Event::Kind::matrix_start};
  for (PlannedCase& planned :
       plan_.cases(job, order, matrix.is_complex || operands_->is_complex())) {
    if (planned.column_modes != modes_text(loaded.flattening.column_modes)) continue;
    require_same_tensor(job, planned.record.name, hash, progress);
    if (!is_owed(planned, progress)) continue;
    planned.which.op->primitive->fit_to(planned.which.problem, matrix.sizes);
    planned.which.op->check_operands(*operands_, matrix, planned.which.problem);
    describe_input(loaded, hash, planned.record);
    if (processes.is_first())
      planned.record.sources = plan_.sources().describe(job.input, planned.which);
    if (planned.which.op->takes_tensor()) planned.record.rows = planned.record.cols = std::nullopt;
    const std::vector<Record> records = planned.records();
    start.records.insert(start.records.end(), records.begin(), records.end());
    cases.push_back({planned.which, planned.record, progress.rounds_of(records)});
  }

  const auto save_first_result = [&](const CaseResult& result) {
    wants_result_ = false;
    write_result(result, result_file_ ? &*result_file_ : nullptr, processes);
    result_file_.reset();
  };
  const bool contracts = !options_.mpi && std::ranges::any_of(cases, [](const OwedCase& owed) {
    return owed.which.op->primitive->contracts;
  });
  const Partner partner = blaming(job.input, [&] {
    return contracts ? partner_of(matrix, second_tensor_, options_) : Partner();
  });
  // What any process has thrown so far is about the input.
  processes.wait_for_all();
  is_measuring_ = true;
  events_.send(start);
  Bench bench{
      matrix,  *operands_,        plan_.compiler(), plan_.measure_options(),
      events_, save_first_result, &loaded.matrix,   loaded.partition ? &*loaded.partition : nullptr,
      partner};
  if (!wants_result_) bench.on_result = nullptr;
  run_rounds(bench, std::move(cases), events_);
  events_.send({Event::Kind::matrix_end});
  is_measuring_ = false;
}

}  // namespace spbench
