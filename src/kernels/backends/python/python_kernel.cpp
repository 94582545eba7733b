#include "kernels/backends/python/python_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/choices.hpp"
#include "base/deadline.hpp"
#include "base/index.hpp"
#include "base/json_value.hpp"
#include "base/stopwatch.hpp"
#include "base/system/memory.hpp"
#include "base/system/shared_memory.hpp"
#include "base/system/team.hpp"
#include "base/timing/call_clock.hpp"
#include "base/timing/statistics.hpp"
#include "base/unsupported.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/backends/python/python_process.hpp"
#include "kernels/formats/format_array.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/own_timing.hpp"
#include "kernels/primitive.hpp"
#include "kernels/shared/sparse_result.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// As NumPy spells it.
std::string numpy_type(Dtype dtype) {
  return fmt::format("{}{}", name_of(dtype).front(), element_bytes(dtype));
}

/// Without an address, Python makes an array of its own in this form.
Json describe_array(const void* address, const std::vector<Index>& shape, const std::string& type,
                    bool by_columns = false) {
  Json array{{"shape", shape}, {"dtype", type}, {"order", by_columns ? "F" : "C"}};
  if (address == nullptr) return array;
  const auto [file, serial, offset] = memory::shared_place_of(address);
  array.update({{"file", file}, {"serial", serial}, {"offset", offset}});
  return array;
}

std::vector<Index> dense_shape(Index rows, std::optional<Index> width) {
  return width ? std::vector{rows, *width} : std::vector{rows};
}

template <class T>
std::optional<T> unless_null(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

/// JSON has a null in place of a number that is not finite.
std::vector<double> numbers_in(const Json& list) {
  std::vector<double> numbers;
  for (const Json& item : list) numbers.push_back(unless_null<double>(item).value_or(NAN));
  return numbers;
}

class PythonKernel : public Kernel {
 public:
  PythonKernel(KernelParts parts, BackendOptions options)
      : Kernel(std::move(parts)), options_(std::move(options)) {
    if (problem().operand_is_conjugated())
      throw Unsupported("a NumPy array cannot stand for its conjugate, as --transpose-b needs");
  }

  Compilation compile(const Compiler& compiler) override {
    deadline_ = compiler.deadline();
    if (!compiler.fault()) compiler_ = compiler.command({});
    return {};
  }

  void assemble(const Team& team) override { packed->assemble(team); }

  Analysis analyse(const Call& example) override {
    process_.emplace(options_.python, *variant.script, problem().threads, deadline_);
    std::vector<Call> every_mode;
    for (const Output& output : primitive().outputs(input, problem()))
      every_mode.push_back({example.operands, nullptr, output.mode});
    const Json reply = ask({{"do", "prepare"},
                            {"primitive", primitive().name},
                            {"facts", facts()},
                            {"example", describe_calls(every_mode)}});
    const Json& ms = reply["ms"];
    return {.ms = ms.value("pack", 0.0),
            .detail = reply["detail"],
            .format_bytes = unless_null<Index>(reply["format_bytes"]),
            .compile_ms = ms.value("compile", 0.0),
            .assemble_ms = ms.value("assemble", 0.0),
            .times_itself = reply["times_itself"]};
  }

  void operator()(const Call& call) override {
    has_repeated_operands_ = false;
    time_calls({&call, 1}, 1);
  }

  void repeat(std::span<const Call> calls, Index count) override {
    time_calls(calls, count);
    has_repeated_operands_ = true;
  }

  void fetch(const Call& call) override {
    const Index entries = ask({{"do", "count_entries"}})["entries"];
    Json arrays = Json::array();
    const auto share = [&](Bytes& bytes, Index count, Dtype dtype) {
      bytes = Bytes((count + 1) * element_bytes(dtype));
      arrays.push_back(describe_array(bytes.as(), {count}, numpy_type(dtype)));
      return bytes.as();
    };
    auto& result = *static_cast<kernel::SparseResult*>(call.result);
    result.offsets = share(fetched_[0], input.matrix.rows.count + 1, Dtype::i64);
    result.columns = share(fetched_[1], entries, Dtype::i32);
    result.values = share(fetched_[2], entries, problem().dtype);
    ask({{"do", "deliver"}, {"arrays", arrays}});
  }

  OwnTiming time_itself(const Call& call) override {
    const SamplingOptions& sampling = options_.sampling;
    const Json reply = ask({{"do", "run"},
                            {"operands", describe_operands(call)},
                            {"sampling",
                             {{"count", sampling.samples.value_or(fewest_samples_for_interval)},
                              {"is_exact", sampling.samples.has_value()},
                              {"seconds", sampling.samples ? 0 : sampling.min_seconds},
                              {"warmup", sampling.warmup_calls}}}});
    return {.samples_ms = numbers_in(reply["samples_ms"]),
            .fits = numbers_in(reply["fits"]),
            .fit_precision = reply["fit_precision"],
            .log_likelihood = unless_null<double>(reply["log_likelihood"]),
            .first_log_likelihood = unless_null<double>(reply["first_log_likelihood"]),
            .has_factors = reply["has_factors"],
            .weights = numbers_in(reply["weights"]),
            .pack_ms = unless_null<double>(reply["pack_ms"]),
            .format_bytes = unless_null<Index>(reply["format_bytes"]),
            .detail = reply["detail"]};
  }

  Index peak_bytes_elsewhere() override { return ask({{"do", "memory"}})["peak_bytes"]; }

  void poison(const Team& team, Bytes& result) override {
    fill_bytes(team, result, poison_byte(problem().dtype));
  }

  void unload() override { process_.reset(); }

 private:
  Json ask(const Json& request) {
    if (!process_) throw std::logic_error("a kernel in Python is called before its analysis");
    return process_->ask(request);
  }

  // Converting the operands again would bring them into the caches after an eviction.
  void time_calls(std::span<const Call> calls, Index count) {
    const Stopwatch round_trip;
    const double ms =
        ask({{"do", "call"},
             {"repeats", count},
             {"arrays", has_repeated_operands_ ? Json() : describe_calls(calls)}})["ms"];
    CallClock::leave_out(round_trip.elapsed_ms() - ms);
  }

  Json facts() const {
    const auto array = [&](std::size_t position, std::optional<Index> width, char kind) {
      const FormatArray& own = packed->arrays()[position];
      return describe_array(own.view().data, dense_shape(own.count() / width.value_or(1), width),
                            fmt::format("{}{}", kind, own.width()));
    };
    Json arrays{{"values", array(packed->arrays().size() - 1, {}, name_of(problem().dtype)[0])}};
    std::vector<Index> shape;
    std::vector<Index> ranks;
    std::vector<std::size_t> modes;
    if (input.tensor) {
      arrays["coords"] = array(0, input.tensor->order, 'i');
      for (const std::size_t mode : input.tensor->all_modes()) {
        shape.push_back(input.tensor->size(mode));
        ranks.push_back(problem().factor_width(mode));
      }
      modes = problem().output_modes(input.tensor->order);
    } else {
      arrays.update({{"row_offsets", array(0, {}, 'i')}, {"column_indices", array(1, {}, 'i')}});
      shape = {input.matrix.rows.count, input.matrix.columns.count};
    }
    if (input.contraction) {
      arrays.update({{"other_row_offsets", array(3, {}, 'i')},
                     {"other_column_indices", array(4, {}, 'i')},
                     {"other_values", arrays["values"]},
                     {"values", array(2, {}, name_of(problem().dtype)[0])}});
    }
    return {{"op", options_.operation},
            {"arrays", arrays},
            {"shape", shape},
            {"other_columns", input.contraction ? input.contraction->free_axis().count : 0},
            {"expected_entries", input.contraction ? input.contraction->expected_entries() : 0},
            {"modes", modes},
            {"k", problem().k},
            {"ranks", ranks},
            {"params", problem().plugin_macros},
            {"options", options_.settings},
            {"seed", options_.seed},
            {"available_bytes", memory::available()},
            {"compiler", compiler_}};
  }

  Json describe_operands(const Call& call) const {
    Json operands = Json::array();
    for (const OperandSlot& slot : primitive().operand_slots(input, problem())) {
      operands.push_back(describe_array(call.operands[operands.size()],
                                        dense_shape(slot.rows().count, slot.width()),
                                        numpy_type(problem().dtype), slot.by_columns));
    }
    return operands;
  }

  Json describe_calls(std::span<const Call> calls) const {
    if (input.contraction) return nullptr;
    const std::vector<Output> outputs = primitive().outputs(input, problem());
    Json results = Json::array();
    for (const Call& call : calls) {
      const Output& output = *std::ranges::find(outputs, call.mode, &Output::mode);
      const Index rows = output.rows != nullptr ? output.rows->count : input.matrix.nnz();
      results.push_back(describe_array(call.result, dense_shape(rows, output.width),
                                       numpy_type(problem().dtype), problem().result_by_columns()));
      results.back()["mode"] = call.mode;
    }
    return {{"operands", describe_operands(calls.front())}, {"results", results}};
  }

  const memory::Sharing sharing_;
  BackendOptions options_;
  Deadline deadline_;
  std::vector<std::string> compiler_;
  std::optional<PythonProcess> process_;
  bool has_repeated_operands_ = false;
  std::array<Bytes, 3> fetched_;
};

}  // namespace

std::unique_ptr<Kernel> make_python_kernel(KernelParts planned, const BackendOptions& options) {
  return std::make_unique<PythonKernel>(std::move(planned), options);
}

}  // namespace spbench
