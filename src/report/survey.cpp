#include "report/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "base/text.hpp"
#include "base/timing/statistics.hpp"
#include "bench/plan/run_options.hpp"
#include "kernels/registry.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// Keeps its keys in the order in which they first came.
template <class Key, class Value>
struct Groups {
  std::map<Key, std::size_t> positions;
  std::vector<std::pair<Key, Value>> items;

  Value& operator[](const Key& key) {
    const auto [place, is_new] = positions.emplace(key, items.size());
    if (is_new) items.emplace_back(key, Value{});
    return items[place->second].second;
  }
};

using Records = std::vector<const Record*>;

/// True for an option that changes how the work is done, and not what it is.
bool is_kernel_option(const std::string& option) {
  return is_reordering(option) || std::ranges::any_of(all_formats(), [&](const Format& format) {
           return std::ranges::any_of(format.parameters, [&](const Parameter& parameter) {
             return option.starts_with(std::string(parameter.name) + '=');
           });
         });
}

bool is_macro(const std::string& option) {
  return !is_built_in_key(option.substr(0, option.find('=')));
}

/// Apart from the options that a comparison's name has.
bool changes_the_work(const std::string& option) {
  return !is_kernel_option(option) && !is_macro(option) && !option.starts_with("k=") &&
         !option.starts_with("dtype=") && !option.starts_with("device=");
}

std::string options_where(const Record& record, bool (*is_wanted)(const std::string&)) {
  std::set<std::string> options = options_of(record);
  std::erase_if(options, std::not_fn(is_wanted));
  return fmt::to_string(fmt::join(options, " "));
}

std::string with_options(const std::string& name, const std::string& options) {
  return options.empty() ? name : name + ' ' + options;
}

std::string kernel_name(const Record& record) {
  return with_options(kernel_label(record), options_where(record, is_kernel_option));
}

Record merge_runs(const std::vector<Record>& runs) {
  Record merged = runs.front();
  if (runs.size() == 1) return merged;
  Interval span{HUGE_VAL, 0};
  for (const Record& run : runs) {
    const double ms = run.compute_ms.value_or(0);
    span = {std::min(span.low, run.compute_lo_ms.value_or(ms)),
            std::max(span.high, run.compute_hi_ms.value_or(ms))};
  }
  for (const auto phase :
       {&Record::compute_ms, &Record::reorder_ms, &Record::pack_ms, &Record::assemble_ms})
    merged.*phase = median_of(runs, phase);
  merged.compute_lo_ms = span.low;
  merged.compute_hi_ms = span.high;
  return merged;
}

std::string kernel_with_macros(const Record& record) {
  return with_options(kernel_name(record), options_where(record, is_macro));
}

/// The most on which two kernels were timed, and if possible the one in focus.
int threads_to_compare(const Subject& subject, const std::string& focus) {
  return std::ranges::max(subject.thread_counts(), {}, [&](int threads) {
    int kernels = 0;
    bool has_focus = false;
    for (const auto& [kernel, by_threads] : subject.cases) {
      if (!by_threads.contains(threads)) continue;
      ++kernels;
      has_focus = has_focus || is_named(by_threads.at(threads), focus);
    }
    return std::tuple(has_focus, kernels > 1, threads);
  });
}

Subject gather_subject(Subject subject, const Records& records,
                       const std::set<std::string>& faulty_kernels, const std::string& focus) {
  std::map<std::pair<std::string, int>, std::vector<Record>> by_case;
  for (const Record* record : records)
    by_case[{kernel_with_macros(*record), record->threads}].emplace_back(*record).samples_ms = {};
  // A setting that failed on another tensor stands for its plugin only if there is no sound one.
  const auto rank = [&](const Record& record) {
    return std::pair(faulty_kernels.contains(kernel_with_macros(record)), record.compute_ms);
  };
  for (const auto& [key, runs] : by_case) {
    const Record& merged = subject.all_cases.emplace_back(merge_runs(runs));
    Record& best = subject.cases[kernel_name(merged)].emplace(merged.threads, merged).first->second;
    if (rank(merged) < rank(best)) best = merged;
  }
  subject.threads = threads_to_compare(subject, focus);
  for (const Record& record : subject.all_cases) {
    const std::string macros = options_where(record, is_macro);
    if (record.threads == subject.threads && !macros.empty() && !rank(record).first)
      subject.settings[kernel_name(record)][macros] = record;
  }
  return subject;
}

std::string noun_for(const std::vector<Subject>& subjects) {
  std::set<std::string> tensors;
  std::set<std::pair<std::string, std::string>> modes;
  for (const Subject& subject : subjects) {
    tensors.insert(subject.tensor);
    modes.emplace(subject.tensor,
                  options_where(subject.all_cases.front(), [](const std::string& option) {
                    return option.starts_with("out-mode=") || option.starts_with("col-modes=");
                  }));
  }
  if (tensors.size() == subjects.size()) return "tensor";
  return modes.size() == subjects.size() ? "mode" : "variation";
}

void choose_baselines(Comparison& comparison, const std::string& asked, const Renames& renames) {
  comparison.baseline_variant =
      renames.of(baseline_for(comparison.subjects.front().all_cases, asked));
  for (Subject& subject : comparison.subjects) {
    Records candidates;
    for (const std::string& kernel : subject.ranking()) candidates.push_back(subject.find(kernel));
    const Record* baseline =
        find_baseline(candidates, comparison.baseline_variant, subject.threads);
    if (baseline == nullptr) continue;
    subject.baseline = kernel_name(*baseline);
    const bool varies = !comparison.baseline.empty() && comparison.baseline != subject.baseline;
    comparison.baseline =
        varies ? kernel_label(*baseline) + " at its best setting" : subject.baseline;
  }
}

void find_own_kernels(Comparison& comparison, const Renames& renames) {
  for (const Subject& subject : comparison.subjects) {
    for (const Record& record : subject.all_cases) {
      if (renames.is_own(record)) comparison.own_kernels.insert(kernel_name(record));
    }
  }
}

Comparison gather_comparison(const Records& records, std::set<std::string> faulty_kernels,
                             const std::string& focus) {
  Groups<std::pair<std::string, std::string>, Records> by_subject;
  std::map<std::string, std::set<std::string>> fingerprints;
  for (const Record* record : records) {
    by_subject[{subject_name(*record), record->fingerprint.value_or("")}].push_back(record);
    fingerprints[subject_name(*record)].insert(record->fingerprint.value_or(""));
  }
  const Record& first = *records.front();
  Comparison comparison{
      comparison_name(first), file_prefix_of(first), {}, std::move(faulty_kernels)};
  // Options that all the subjects have are named once, in the title.
  const std::string work = options_where(first, changes_the_work);
  const bool is_alike = std::ranges::all_of(records, [&](const Record* record) {
    return options_where(*record, changes_the_work) == work;
  });
  if (is_alike && !work.empty()) comparison.title += " (" + work + ')';
  for (const auto& [key, own] : by_subject.items) {
    const auto& [name, fingerprint] = key;
    const std::string& tensor = own.front()->tensor;
    // Two tensors may have had one name.
    const std::string mark = fingerprints[name].size() == 1 || fingerprint.empty()
                                 ? ""
                                 : fmt::format(" ({:.6})", fingerprint);
    comparison.subjects.push_back(gather_subject({(is_alike ? tensor : name) + mark, tensor + mark},
                                                 own, comparison.faulty_kernels, focus));
  }
  comparison.noun = noun_for(comparison.subjects);
  return comparison;
}

void sort_into_comparisons(const std::vector<Record>& all, const std::string& focus,
                           Machine& machine) {
  Records records;
  for (const Record& record : all) records.push_back(&record);
  Groups<std::string, Records> by_comparison;
  std::set<std::string> timed;
  std::map<std::string, std::set<std::string>> faulty_kernels;
  const auto is_comparable = [](const Record* record) {
    return is_timed(*record) && record->threads > 0;
  };
  for (const Record* record : records) {
    if (is_fault(*record))
      faulty_kernels[comparison_name(*record)].insert(kernel_with_macros(*record));
    if (!is_comparable(record)) continue;
    timed.insert(record->name);
    if (is_step(*record)) {
      machine.steps.push_back(*record);
    } else {
      by_comparison[comparison_name(*record)].push_back(record);
    }
  }
  for (const auto& [title, own] : by_comparison.items)
    machine.comparisons.push_back(gather_comparison(own, faulty_kernels[title], focus));
  for (const Record* record : records) {
    // A skip that another run made good is no news, but a wrong result always is.
    if (!is_comparable(record) && !is_step(*record) &&
        (record->status != Status::skipped || timed.insert(record->name).second))
      machine.untimed.push_back(*record);
  }
}

}  // namespace

std::string setting_of(const Record& record) {
  return options_where(record, [](const std::string& option) {
    return is_kernel_option(option) || is_macro(option);
  });
}

std::string name_with_setting(const Record& record) {
  return with_options(kernel_label(record), setting_of(record));
}

std::string subject_name(const Record& record) {
  return with_options(record.tensor, options_where(record, changes_the_work));
}

std::string comparison_name(const Record& record) {
  return fmt::format("{}{}{}{}", record.op, record.k ? fmt::format(", k = {}", *record.k) : "",
                     record.dtype.empty() ? "" : ", " + record.dtype,
                     record.device == "cpu" || record.device.empty() ? "" : " on " + record.device);
}

std::string file_prefix_of(const Record& record) {
  return fmt::format("{} {} {} {}", record.op, record.k ? fmt::format("k{}", *record.k) : "",
                     record.dtype, record.device == "cpu" ? "" : record.device);
}

const Record* Subject::find(const std::string& kernel, int thread_count) const {
  const auto found = cases.find(kernel);
  return found != cases.end() && found->second.contains(thread_count)
             ? &found->second.at(thread_count)
             : nullptr;
}

std::set<int> Subject::thread_counts() const {
  std::set<int> counts;
  for (const auto& [kernel, by_threads] : cases) {
    for (const auto& [count, record] : by_threads) counts.insert(count);
  }
  return counts;
}

double Subject::least_ms(int thread_count) const {
  double least = HUGE_VAL;
  for (const auto& [kernel, by_threads] : cases) {
    if (const Record* record = find(kernel, thread_count))
      least = std::min(least, record->compute_ms.value_or(least));
  }
  return least;
}

std::vector<std::string> Subject::ranking() const {
  std::vector<std::string> kernels;
  for (const auto& [kernel, by_threads] : cases) {
    if (by_threads.contains(threads)) kernels.push_back(kernel);
  }
  std::ranges::stable_sort(kernels, {}, [&](const std::string& kernel) { return ms(kernel); });
  return kernels;
}

std::string Comparison::count_subjects() const {
  std::set<std::string> tensors;
  for (const Subject& subject : subjects) tensors.insert(subject.tensor);
  const std::string all = counted(tensors.size(), "tensor", "tensors");
  return tensors.size() == subjects.size()
             ? all
             : fmt::format("{} {}s of {}", subjects.size(), noun, all);
}

std::string Machine::title() const {
  std::vector parts{processor, build.compiler, build.flags.empty() ? "" : "with " + build.flags,
                    build.program()};
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::vector<Machine> survey(const std::vector<SavedResults>& files, bool merges_hosts,
                            const std::string& focus, const std::string& baseline,
                            const Renames& renames) {
  const Builds builds(files, merges_hosts);
  Groups<std::pair<Hardware, Build>, std::pair<Machine, Records>> by_machine;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      const Build build = builds.of(record, file);
      auto& [machine, records] = by_machine[{builds.hardware_of(record), build}];
      machine.processor = processor_of(record);
      machine.build = build;
      machine.hosts.insert(record.host);
      if (machine.files.empty() || machine.files.back() != &file) machine.files.push_back(&file);
      records.push_back(&record);
    }
  }
  std::vector<Machine> machines;
  for (auto& [key, group] : by_machine.items) {
    const std::vector<Record> records = with_plugin_builds(group.second);
    sort_into_comparisons(records, focus, group.first);
    for (Comparison& comparison : group.first.comparisons) {
      choose_baselines(comparison, baseline, renames);
      find_own_kernels(comparison, renames);
    }
    machines.push_back(std::move(group.first));
  }
  return machines;
}

}  // namespace spbench::report
