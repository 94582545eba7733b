#include <fmt/format.h>

#include <utility>

#include "base/json_value.hpp"
#include "base/timing/statistics.hpp"
#include "results/forms.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

constexpr double ns_per_ms = 1e6;

std::string gbench_opening(const Environment& environment) {
  const Json context{{"date", environment.time},
                     {"host_name", environment.host},
                     {"executable", "spbench"},
                     {"num_cpus", environment.cores},
                     {"json_schema_version", 1}};
  return fmt::format("{{\"context\":{},\n\"benchmarks\":[", json_text(context));
}

/// One repetition: given every sample as one, compare.py would test them as if independent.
std::string gbench_item(const Record& record, double ms) {
  return json_text(
      {{"name", record.name},
       {"run_name", record.name},
       {"run_type", "iteration"},
       {"repetitions", 1},
       {"repetition_index", 0},
       {"threads", record.threads},
       {"iterations", record.samples.value_or(1) * record.calls_per_sample.value_or(1)},
       {"real_time", ms * ns_per_ms},
       // compare.py needs one, and only wall time is measured.
       {"cpu_time", ms * ns_per_ms},
       {"time_unit", "ns"}});
}

/// Bencher's built-in measure `latency` is in nanoseconds.
std::string bencher_item(const Record& record, double ms) {
  Json latency{{"value", ms * ns_per_ms}};
  if (record.compute_lo_ms && record.compute_hi_ms) {
    latency["lower_value"] = *record.compute_lo_ms * ns_per_ms;
    latency["upper_value"] = *record.compute_hi_ms * ns_per_ms;
  }
  return json_text(record.name) + ':' + json_text({{"latency", latency}});
}

std::string gh_action_item(const Record& record, double ms) {
  Json item{{"name", record.name}, {"unit", "ms"}, {"value", ms}};
  if (const auto spread = relative_spread(record)) item["range"] = "± " + rounded(*spread * ms);
  if (record.detail || !caveats_of(record).empty())
    item["extra"] = with_caveats(record.detail.value_or(record.variant), record);
  return json_text(item);
}

class TrackerEmitter : public CopyableEmitter<TrackerEmitter> {
 public:
  using Opening = std::string (*)(const Environment&);
  using Item = std::string (*)(const Record&, double ms);

  TrackerEmitter(Opening start, Item item, const char* end)
      : opening_(start), item_(item), closing_(end) {}

  std::string opening(const Environment& environment) override { return opening_(environment); }

  std::string record(const Record& record) override {
    // Even with nothing to add, the document must come to exist.
    if (!record.compute_ms) return "\n";
    return std::exchange(separator_, ",\n") + item_(record, *record.compute_ms);
  }

  std::string closing() const override { return closing_; }

 private:
  Opening opening_;
  Item item_;
  const char* closing_;
  const char* separator_ = "\n";
};

}  // namespace

std::unique_ptr<Emitter> make_gbench_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<TrackerEmitter>(gbench_opening, gbench_item, "\n]}\n");
}

std::unique_ptr<Emitter> make_bencher_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<TrackerEmitter>([](const Environment&) { return std::string("{"); },
                                          bencher_item, "\n}\n");
}

std::unique_ptr<Emitter> make_gh_action_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<TrackerEmitter>([](const Environment&) { return std::string("["); },
                                          gh_action_item, "\n]\n");
}

}  // namespace spbench
