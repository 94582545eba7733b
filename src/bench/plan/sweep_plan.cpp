#include "bench/plan/sweep_plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/build_facts.hpp"
#include "base/lists.hpp"
#include "base/system/event_counters.hpp"
#include "base/text.hpp"
#include "bench/operations/registry.hpp"
#include "bench/plan/case_name.hpp"
#include "bench/plan/environment.hpp"
#include "bench/plan/keyed_options.hpp"
#include "bench/plan/run_options.hpp"
#include "bench/plan/selection.hpp"
#include "data/input/load.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/backends/plugin/user_plugin.hpp"
#include "results/labels.hpp"

namespace spbench {
namespace {

/// The options once for each flattening, as far as the file's order is known.
std::vector<RunOptions> by_flattening(RunOptions options, std::optional<std::size_t> order) {
  options.inputs.clear();
  if (!order || !options.each_column_mode) return {options};
  std::vector<RunOptions> all;
  for (const FlattenOptions& flattening : list_flattenings(load_settings(options), *order)) {
    all.emplace_back(options).flatten = flattening;
    all.back().each_column_mode = false;
  }
  return all;
}

}  // namespace

SweepPlan::SweepPlan(RunOptions options, Observer& observer)
    : options_(std::move(options)),
      compiler_(options_.compiler, Deadline(options_.timeout_seconds)),
      environment_(describe_environment(compiler_)),
      plugins_(user_variants(options_.plugins, options_.plugin_flags, options_.rivals)),
      kernels_(select_kernels(options_, !compiler_.fault(), observer, plugins_)) {
  add_libraries();
}

void SweepPlan::add_libraries() {
  auto& versions = environment_.libraries;
  if (options_.mpi) versions.emplace("mpi", Processes::world().library());
  for (const auto& device : choices(Device{})) {
    if (uses(device.value)) backend_for(device.value).describe(environment_);
  }
  for (const KernelChoice& kernel : kernels_) {
    const Variant* variant = kernel.variant;
    if (is_library(*variant) && !variant->plugin->absence())
      versions.emplace(variant->name, variant->plugin->version());
  }
  for (const Operation* op : operations(options_)) {
    for (const NeededLibrary& library : libraries_of(*op)) {
      if (!library.absence) versions.emplace(library.name, library.version);
    }
  }
}

MeasureOptions SweepPlan::measure_options() const {
  return {options_.sampling, options_.binding,  options_.timeout_seconds,    options_.rounds,
          options_.seed,     options_.counters, options_.compiler.use_cache, options_.python};
}

bool SweepPlan::uses(Device device) const {
  return std::ranges::count(kernels_, device, &KernelChoice::device) > 0;
}

std::vector<PlannedCase> SweepPlan::cases(const Job& job, std::optional<std::size_t> order,
                                          bool is_complex) const {
  const std::vector<RunOptions> flattenings = by_flattening(options_, order);
  const InputTraits traits{order ? kept_modes(options_.flatten, *order).size() : 0, is_complex};
  const std::vector<Case> all = expand_sweep(options_, kernels_, traits);

  // Neighbours stay together, since they are the ones that get compared.
  const std::size_t total = flattenings.size() * all.size();
  const auto cut = [&](std::size_t shards) {
    return (total * shards + job.shard.count - 1) / job.shard.count;
  };
  std::vector<PlannedCase> planned;
  for (std::size_t i = cut(job.shard.index - 1); i < cut(job.shard.index); ++i) {
    const Case& which = all[i % all.size()];
    const RunOptions& flattened = flattenings[i / all.size()];
    planned.push_back(
        {which, modes_text(flattened.flatten.column_modes), start_record(job, which, flattened)});
  }
  return planned;
}

std::vector<std::string> SweepPlan::case_names(const Job& job,
                                               std::optional<std::size_t> order) const {
  std::vector<std::string> names;
  for (const PlannedCase& planned : cases(job, order)) {
    for (const Record& record : planned.records()) names.push_back(record.name);
  }
  return names;
}

bool SweepPlan::names_depend_on_order() const {
  if (contains(options_.output_modes, each_mode)) return true;
  return options_.each_column_mode ||
         std::ranges::any_of(kernels_, [&](const KernelChoice& kernel) {
           return std::ranges::any_of(kernel.format->parameters, [&](const Parameter& parameter) {
             return parameter.resolve != nullptr &&
                    options_.format_parameters.contains(std::string(parameter.name));
           });
         });
}

Record SweepPlan::start_record(const Job& job, const Case& which,
                               const RunOptions& flattened) const {
  Record record = identify(job.label, which, flattened);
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
  if (record.compiler && which.kernel.device == Device::cpu) {
    if (const auto flags = split_words(compiler_.users_flags()); !flags.empty())
      record.compiler_flags = join_words(flags);
  }
  record.version = environment_.version;
  if (!build_commit.empty()) record.commit = build_commit;
  record.labels = spell_labels(options_.labels);
  record.time = environment_.time;
  return record;
}

void SweepPlan::warn_about_machine(Observer& observer) const {
  if (compiler_.fault() && uses(Device::cpu)) {
    observer.on_warning(fmt::format(
        "{}; only built-in kernels can run until --cxx or $CXX names a working compiler",
        *compiler_.fault()));
  }
  if (compiler_.cache_fault())
    observer.on_warning("kernels are not cached: " + *compiler_.cache_fault());
  std::set<int> teams;
  for (const Case& which : expand_sweep(options_, kernels_)) teams.insert(which.problem.threads);
  if (!teams.empty()) remark_on_cores(Topology::current(), teams, options_.binding, observer);
  if (processes_for(options_.mpi).outnumber_cores())
    observer.on_warning(
        "the ranks outnumber the cores that they may use, so the times are unreliable");
  if (openmp_pins_threads() && options_.binding != RunOptions().binding)
    observer.on_warning("--bind has no effect, since OMP_PROC_BIND or OMP_PLACES pins the threads");
  for (const PluginOptions& plugin : options_.plugins) {
    const auto name_of_variant = [](const Registration& own) { return own.variant.name; };
    if (is_users_source(std::ranges::find(plugins_, plugin_name(plugin), name_of_variant)->variant))
      warn_of_idle_macros(options_, plugin.path, compiler_, observer);
  }
  if (options_.counters) warn_about_counters(observer);
}

void SweepPlan::warn_about_counters(Observer& observer) const {
  const auto is_script = [](const KernelChoice& kernel) {
    return kernel.variant->script != nullptr;
  };
  if (std::ranges::any_of(kernels_, is_script))
    observer.on_warning("--counters leaves out kernels in Python, and other programs");
  if (options_.mpi || uses(Device::cuda))
    observer.on_warning("--counters leaves out the cases that run with --mpi or on a GPU");
  if (const auto fault = EventCounters(hardware_events(), Team(1, Binding::none)).fault())
    observer.on_warning("--counters: " + *fault);
}

}  // namespace spbench
