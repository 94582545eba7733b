#include "report/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "formats/registry.hpp"
#include "plan/run_options.hpp"
#include "results/ranking.hpp"
#include "results/statistics.hpp"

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

Record merge_runs(const Records& runs) {
  Record merged = *runs.front();
  merged.samples_ms = {};
  if (runs.size() == 1) return merged;
  std::vector<double> times;
  Interval span{HUGE_VAL, 0};
  for (const Record* run : runs) {
    times.push_back(run->compute_ms.value_or(0));
    span = {std::min(span.low, run->compute_lo_ms.value_or(times.back())),
            std::max(span.high, run->compute_hi_ms.value_or(times.back()))};
  }
  merged.compute_ms = summarize(times).median;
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

Subject gather_subject(const std::string& label, const Records& records,
                       const std::set<std::string>& faulty_kernels, const std::string& focus) {
  std::map<std::pair<std::string, int>, Records> by_case;
  for (const Record* record : records)
    by_case[{kernel_with_macros(*record), record->threads}].push_back(record);
  // A setting that failed on another tensor stands for its plugin only if there is no sound one.
  const auto rank = [&](const Record& record) {
    return std::pair(faulty_kernels.contains(kernel_with_macros(record)), record.compute_ms);
  };
  Subject subject{label};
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

Workload gather_workload(const Records& records, std::set<std::string> faulty_kernels,
                         const std::string& focus) {
  Groups<std::pair<std::string, std::string>, Records> by_subject;
  std::map<std::string, std::set<std::string>> fingerprints;
  for (const Record* record : records) {
    by_subject[{subject_name(*record), record->fingerprint.value_or("")}].push_back(record);
    fingerprints[subject_name(*record)].insert(record->fingerprint.value_or(""));
  }
  const Record& first = *records.front();
  Workload workload{
      workload_name(first),
      fmt::format("{} {} {} {}", first.op, first.k ? fmt::format("k{}", *first.k) : "", first.dtype,
                  first.device == "cpu" ? "" : first.device),
      {},
      std::move(faulty_kernels)};
  for (const auto& [key, own] : by_subject.items) {
    const auto& [name, fingerprint] = key;
    // Two tensors may have had one name.
    const std::string label =
        fingerprints[name].size() == 1 ? name : fmt::format("{} ({:.6})", name, fingerprint);
    workload.subjects.push_back(gather_subject(label, own, workload.faulty_kernels, focus));
  }
  return workload;
}

void sort_into_workloads(const Records& records, const std::string& focus, Machine& machine) {
  Groups<std::string, Records> by_workload;
  std::set<std::string> timed;
  std::map<std::string, std::set<std::string>> faulty_kernels;
  const auto is_comparable = [](const Record* record) {
    return is_timed(*record) && record->threads > 0;
  };
  for (const Record* record : records) {
    if (is_fault(*record))
      faulty_kernels[workload_name(*record)].insert(kernel_with_macros(*record));
    if (!is_comparable(record)) continue;
    timed.insert(record->name);
    if (is_step(*record)) {
      machine.steps.push_back(*record);
    } else {
      by_workload[workload_name(*record)].push_back(record);
    }
  }
  for (const auto& [title, own] : by_workload.items)
    machine.workloads.push_back(gather_workload(own, faulty_kernels[title], focus));
  for (const Record* record : records) {
    // A skip that another run made good is no news, but a wrong result always is.
    if (!is_comparable(record) && !is_step(*record) &&
        (record->status != Status::skipped || timed.insert(record->name).second))
      machine.untimed.push_back(*record);
  }
}

}  // namespace

bool is_named(const Record& record, const std::string& name) {
  return record.variant == name || record.format + '/' + record.variant == name;
}

std::string setting_of(const Record& record) {
  return options_where(record, [](const std::string& option) {
    return is_kernel_option(option) || is_macro(option);
  });
}

std::string name_with_setting(const Record& record) {
  return with_options(kernel_label(record), setting_of(record));
}

std::string subject_name(const Record& record) {
  const auto tells_subjects_apart = [](const std::string& option) {
    return !is_kernel_option(option) && !is_macro(option) && !option.starts_with("k=") &&
           !option.starts_with("dtype=") && !option.starts_with("device=");
  };
  return with_options(record.tensor, options_where(record, tells_subjects_apart));
}

std::string workload_name(const Record& record) {
  return fmt::format("{}{}, {}{}", record.op, record.k ? fmt::format(", k = {}", *record.k) : "",
                     record.dtype, record.device == "cpu" ? "" : " on " + record.device);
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

std::string Machine::title() const {
  const std::string names =
      hosts.size() == 1 ? *hosts.begin() : fmt::format("{} hosts", hosts.size());
  return fmt::format("{}: {}; {}{}spbench {}", names, processor, compiler,
                     compiler.empty() ? "" : "; ", version);
}

std::vector<Machine> survey(const std::vector<SavedResults>& files, bool merges_hosts,
                            const std::string& focus) {
  using Hardware = std::pair<std::string, std::string>;
  const auto hardware_of = [&](const Record& record) {
    return Hardware{record.gpu.value_or(record.cpu), merges_hosts ? "" : record.host};
  };
  // A library's record names no compiler, so it goes with its file's, or else with its machine's.
  std::map<Hardware, std::string> usual_compiler;
  std::map<const SavedResults*, std::map<Hardware, std::string>> file_compiler;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      if (!record.compiler) continue;
      usual_compiler.emplace(hardware_of(record), *record.compiler);
      file_compiler[&file].emplace(hardware_of(record), *record.compiler);
    }
  }

  Groups<std::tuple<Hardware, std::string, std::string>, std::pair<Machine, Records>> by_machine;
  for (const SavedResults& file : files) {
    for (const Record& record : file.records) {
      const Hardware hardware = hardware_of(record);
      const std::string compiler = record.compiler.value_or(
          file_compiler[&file].emplace(hardware, usual_compiler[hardware]).first->second);
      auto& [machine, records] = by_machine[{hardware, compiler, record.version}];
      machine.processor = hardware.first;
      machine.compiler = compiler;
      machine.hosts.insert(record.host);
      machine.version = record.version;
      if (machine.files.empty() || machine.files.back() != &file) machine.files.push_back(&file);
      records.push_back(&record);
    }
  }
  std::vector<Machine> machines;
  for (auto& [key, group] : by_machine.items) {
    sort_into_workloads(group.second, focus, group.first);
    machines.push_back(std::move(group.first));
  }
  return machines;
}

}  // namespace spbench::report
