// Saved records, sorted into those that can be compared.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/builds.hpp"
#include "report/renames.hpp"
#include "results/saved_results.hpp"

namespace spbench::report {

/// One matrix under one set of options.
struct Subject {
  std::string label;
  std::string tensor;  ///< The start of the label. One tensor may give several subjects.
  /// The timed cases, by kernel and thread count. A kernel is a variant with its format's options.
  /// A plugin that `--plugin-param` swept is one kernel, which has its fastest setting here.
  std::map<std::string, std::map<int, Record>> cases{};
  /// The cases of those plugins on `threads`, by kernel and setting, without the faulty settings.
  std::map<std::string, std::map<std::string, Record>> settings{};
  std::vector<Record> all_cases{};  ///< With every setting, on every thread count.
  int threads = 1;         ///< At which the kernels are compared: the most on which two were timed.
  std::string baseline{};  ///< Its kernel here, or empty if it has no time on `threads`.

  /// Null if it was not timed there.
  const Record* find(const std::string& kernel, int thread_count) const;
  const Record* find(const std::string& kernel) const { return find(kernel, threads); }

  std::set<int> thread_counts() const;
  double least_ms(int thread_count) const;

  /// The kernels that were timed on `threads`, the fastest first.
  std::vector<std::string> ranking() const;
  double ms(const std::string& kernel) const { return find(kernel)->compute_ms.value_or(0); }
};

/// The kernels that were timed on one operation, k and type.
struct Comparison {
  std::string title;
  std::string file_prefix;
  std::vector<Subject> subjects{};
  std::set<std::string> faulty_kernels{};  ///< Wrong or failed on some tensor.
  std::set<std::string> own_kernels{};     ///< spbench's, as against the real rivals.
  std::string baseline_variant{};
  /// The subjects' baseline, without its setting if that varies. Empty if none has one.
  std::string baseline{};
  /// What to call a subject: "tensor", or "mode" or "variation" if a tensor gives several.
  std::string noun = "tensor";

  /// Its operation, k, type and device are those of every case here.
  const Record& example() const { return subjects.front().all_cases.front(); }
  /// "2 tensors", or "6 modes of 2 tensors".
  std::string count_subjects() const;
};

struct Machine {
  std::string processor;  ///< The CPU, or for its cases the GPU.
  std::set<std::string> hosts{};
  Build build{};
  std::vector<Comparison> comparisons{};
  std::vector<Record> untimed{};  ///< Skipped, wrong or failed.
  std::vector<Record> steps{};    ///< The timed parts of cases, such as gcn/sparse.
  std::vector<const SavedResults*> files{};

  std::string title() const;
};

/// The parts of a case's name that change how the work is done and not what it is, such as
/// "BLOCK=8 reorder=rcm".
std::string setting_of(const Record& record);
/// "csr/mine BLOCK=8"
std::string name_with_setting(const Record& record);
/// The tensor, with the options that change the work.
std::string subject_name(const Record& record);
/// "spmm, k = 16, f64"
std::string comparison_name(const Record& record);

/// "spmm k16 f64"
std::string file_prefix_of(const Record& record);

/// Machines differ in their CPU, their build and, unless `merges_hosts`, their
/// name. A case that several runs timed gets their median, and an interval that spans theirs.
/// `files` must outlive it. Kernels are compared on a thread count that the variant `focus` has.
std::vector<Machine> survey(const std::vector<SavedResults>& files, bool merges_hosts,
                            const std::string& focus = "", const std::string& baseline = "",
                            const Renames& renames = {});

}  // namespace spbench::report
