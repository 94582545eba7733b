#include "kernels/backends/plugin/library_routine.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/stopwatch.hpp"
#include "base/unsupported.hpp"
#include "kernels/backends/cpu/phased_routine.hpp"
#include "kernels/backends/plugin/plugin_routine.hpp"
#include "kernels/formats/kernel_source.hpp"
#include "spbench/prepare.hpp"

namespace spbench {
namespace {

/// A library that is shown the dense matrices as `seen` has them, and not as they are stored.
class LibraryOnCopies : public Routine {
 public:
  LibraryOnCopies(const KernelParts& parts, const Problem& seen, const Compiler& compiler)
      : library_(plugin_routine(parts, seen, compiler)),
        row_bytes_(seen.row_bytes()),
        copies_result_(parts.problem().result_by_columns() && !seen.result_by_columns()) {
    const auto load = [&](const std::string& source) {
      return phased_routine(compiler.compile(source), seen.threads);
    };
    copy_operand_ = load(operand_copy_source(parts.problem(), seen));
    if (copies_result_) copy_result_ = load(result_copy_source(parts.problem()));
    compile_cached = library_->compile_cached;
  }

  Kernel::Analysis prepare(const kernel::Arguments& arguments) override {
    const Index operand_bytes = arguments.operand_rows * row_bytes_;
    const Index result_bytes = copies_result_ ? arguments.result_rows * row_bytes_ : 0;
    if (operand_bytes + result_bytes > memory::available())
      throw Unsupported("there is no memory left for copies of the dense matrices");
    operand_ = Bytes(operand_bytes);
    result_ = Bytes(result_bytes);
    Kernel::Analysis analysis = library_->prepare(arguments);
    if (!analysis.detail.empty()) analysis.detail += ' ';
    analysis.detail += copies_result_ ? "operand=copied result=copied" : "operand=copied";
    return analysis;
  }

  void release() override {
    library_->release();
    operand_ = Bytes();
    result_ = Bytes();
  }

  void call(const kernel::Arguments& arguments) override {
    kernel::Arguments copies = arguments;
    copies.operand = operand_.as();
    copy_operand_->call(copies);
    if (copies_result_) copies.result = result_.as();
    library_->call(copies);
    if (!copies_result_) return;
    copies.scratch = std::exchange(copies.result, arguments.result);
    copy_result_->call(copies);
  }

 private:
  std::unique_ptr<Routine> library_;
  Index row_bytes_;
  bool copies_result_;
  std::unique_ptr<Routine> copy_operand_;
  std::unique_ptr<Routine> copy_result_;
  Bytes operand_;
  Bytes result_;
};

constexpr double never = std::numeric_limits<double>::infinity();

/// Returns `never` if the library declines.
double shortest_call_ms(Routine& routine, const kernel::Arguments& arguments) try {
  constexpr int calls = 5;
  routine.prepare(arguments);
  double shortest = never;
  for (int i = 0; i < calls; ++i) {
    const Stopwatch time;
    routine.call(arguments);
    shortest = std::min(shortest, time.elapsed_ms());
  }
  return shortest;
} catch (const Unsupported&) {
  return never;
}

/// The trial does not count as packing. One way is prepared at a time, to spare memory.
class FastestWay : public Routine {
 public:
  explicit FastestWay(std::vector<std::unique_ptr<Routine>> ways)
      : ways_(std::move(ways)), chosen_(ways_.back().get()) {
    has_own_threads = ways_.front()->has_own_threads;
    for (const auto& way : ways_) {
      if (compile_cached != false) compile_cached = way->compile_cached;
    }
  }

  Kernel::Analysis prepare(const kernel::Arguments& arguments) override {
    double chosen_ms = never;
    for (const auto& way : ways_) {
      const double ms = shortest_call_ms(*way, arguments);
      way->release();
      if (ms >= chosen_ms) continue;
      chosen_ = way.get();
      chosen_ms = ms;
    }
    // If every way was declined, this throws the last one's reason.
    return chosen_->prepare(arguments);
  }

  void call(const kernel::Arguments& arguments) override { chosen_->call(arguments); }

 private:
  std::vector<std::unique_ptr<Routine>> ways_;
  Routine* chosen_;
};

}  // namespace

std::unique_ptr<Routine> library_routine(const KernelParts& parts, const Compiler& compiler) {
  const Problem& stored = parts.problem();
  auto in_place = plugin_routine(parts, stored, compiler);
  if (!stored.operand_by_columns() || compiler.fault()) return in_place;

  std::vector<std::unique_ptr<Routine>> ways;
  ways.push_back(std::move(in_place));
  Problem seen = stored;
  // To a library, an operand in rows beside a result in columns is a transposed operand.
  seen.transposes_operand = !stored.transposes_operand;
  ways.push_back(std::make_unique<LibraryOnCopies>(parts, seen, compiler));
  if (stored.result_by_columns()) {
    // MKL and librsb need both in one layout.
    seen.layout = Layout::row;
    seen.transposes_operand = false;
    ways.push_back(std::make_unique<LibraryOnCopies>(parts, seen, compiler));
  }
  return std::make_unique<FastestWay>(std::move(ways));
}

}  // namespace spbench
