#include "bench/limits/passes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/stopwatch.hpp"
#include "bench/limits/pass.kernel.hpp"
#include "kernels/backends/cpu/phased_routine.hpp"
#include "kernels/formats/kernel_source.hpp"
#include "spbench/tensor.hpp"

namespace spbench {
namespace {

using kernel::Stores;

// Long steps read best. Short ones overlap the reads with the writes, where those are many.
constexpr Index long_step_bytes = 4096;
constexpr Index short_step_bytes = 512;

struct PassStyle {
  Stores stores;
  Index bytes_a_step;
  bool prefetches_operand;
};

std::vector<PassStyle> styles_for(const Traffic& traffic, const Problem& problem) {
  const Index written = Traffic{{}, traffic.written}.bytes();
  const bool may_miss = traffic.gathered && traffic.gathered->operand.size() > problem.cache(2);
  std::vector<PassStyle> styles;
  for (const Stores stores : {Stores::ordinary, Stores::prefetched, Stores::streamed}) {
    if (stores != Stores::ordinary && 32 * written < traffic.bytes()) continue;
    styles.push_back({stores, long_step_bytes, false});
    if (may_miss) styles.push_back({stores, long_step_bytes, true});
    if (8 * written > traffic.bytes()) styles.push_back({stores, short_step_bytes, may_miss});
  }
  return styles;
}

/// Without a compiler, the pass that is linked in has to do, with its narrow stores.
const kernel::Phases* find_phases(const Traffic& traffic, const LoadModule& load) {
  const auto& rows = traffic.gathered;
  const std::string phases = fmt::format("Pass<U{}, {}>::phases", rows ? 8 * rows->column_bytes : 8,
                                         rows ? rows->row_bytes : 0);
  if (const Module* module = load(source_of({"bench/limits/pass.kernel.hpp"}, "", phases)))
    return &phases_in(*module);
  return rows ? nullptr : &kernel::Pass<kernel::U8, 0>::phases;
}

class StyledPass {
 public:
  StyledPass(const Traffic& traffic, PassStyle style, const Problem& problem,
             const kernel::Phases& phases)
      : routine_(phased_routine(phases, problem.threads)), cursors_(problem.parts()) {
    add_arrays(traffic.read);
    plan_.read_arrays = arrays_.size();
    add_arrays(traffic.written);
    if (arrays_.size() > kernel::most_pass_arrays)
      throw std::logic_error("a format has too many arrays");
    plan_.arrays = arrays_.data();
    plan_.all_arrays = arrays_.size();
    plan_.stores = style.stores;
    if (const auto& rows = traffic.gathered) {
      plan_.columns = rows->columns;
      plan_.entries = rows->entries;
      plan_.operand = reinterpret_cast<const char*>(rows->operand.data());
      plan_.prefetches_operand = style.prefetches_operand;
    }

    // A chunk is long enough that claiming it costs nothing.
    constexpr Index least_chunk_bytes = 256 << 10;
    const Index bytes_a_part = (traffic.bytes() + plan_.entries) / problem.parts() + 1;
    plan_.chunks_a_part = std::clamp<Index>(bytes_a_part / least_chunk_bytes, 1, 64);
    plan_.steps_a_chunk = divide_up(bytes_a_part, plan_.chunks_a_part * style.bytes_a_step);
    plan_.steps_of_zeros =
        static_cast<Index>(traffic.zero_share * static_cast<double>(plan_.steps_a_chunk));
    if (plan_.chunks_a_part > 1) plan_.cursors = cursors_.data();
  }

  double time_calls(Index calls) {
    kernel::Arguments arguments{};
    arguments.facts = &plan_;
    const Stopwatch time;
    for (Index i = 0; i < calls; ++i) {
      if (plan_.cursors != nullptr) std::ranges::fill(cursors_, kernel::PassCursor{0});
      routine_->call(arguments);
    }
    return time.elapsed_ms();
  }

 private:
  /// Only the cache lines that lie wholly within an array are moved.
  void add_arrays(std::span<const std::span<const std::byte>> arrays) {
    for (const auto array : arrays) {
      void* first = const_cast<std::byte*>(array.data());
      std::size_t bytes = array.size();
      if (std::align(cache_line_bytes, cache_line_bytes, first, bytes) != nullptr)
        arrays_.push_back({static_cast<char*>(first), bytes / cache_line_bytes});
    }
  }

  std::unique_ptr<Routine> routine_;
  std::vector<kernel::PassArray> arrays_;
  std::vector<kernel::PassCursor> cursors_;
  kernel::PassPlan plan_{};
};

}  // namespace

std::vector<TimeCalls> cpu_passes(const Traffic& traffic, const Problem& problem,
                                  const LoadModule& load) {
  const kernel::Phases* phases = find_phases(traffic, load);
  if (phases == nullptr) return {};
  std::vector<TimeCalls> passes;
  for (const PassStyle style : styles_for(traffic, problem)) {
    auto pass = std::make_shared<StyledPass>(traffic, style, problem, *phases);
    passes.emplace_back([pass](Index calls) { return pass->time_calls(calls); });
  }
  return passes;
}

}  // namespace spbench
