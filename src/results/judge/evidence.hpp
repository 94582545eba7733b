// The records of the old and the new side, matched by name.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "results/judge/judgement.hpp"
#include "results/ranking.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// One side's records of a case.
struct CaseRuns {
  std::vector<Record> measured;
  std::vector<Record> others;  ///< Those that are not ok, or lack the metric.
  bool has_absence = false;    ///< A run should have reported it, and did not.

  std::size_t count() const { return measured.size() + others.size(); }
  std::vector<double> values(const Metric& metric) const;
};

struct MatchedCase {
  std::string name;
  CaseRuns before;
  CaseRuns after;

  /// Its verdict, if the new side has a fault or either side has no figure.
  std::optional<CaseVerdict> verdict_by_status() const;
  /// Why some new run has no figure for it, if one has none.
  std::optional<std::string> gap() const;
  /// Neither side has a figure for it, and the new side no fault.
  bool is_idle() const;
};

class Evidence {
 public:
  enum class Side { before, after };

  explicit Evidence(Metric metric) : metric_(std::move(metric)) {}

  /// Throws InputError if a case's fingerprint is not the one that it had so far.
  void add(Side side, const std::vector<Record>& records);

  /// Adds the whole output of a process, so a case that earlier ones had is now absent.
  void add_process(Side side, const std::vector<Record>& records);

  /// For saved files, which may be shards: a case that was in every old run is absent if it has
  /// fewer new records than another such case.
  void infer_absences();

  /// A verdict for each case, in the order in which they first appeared. `by_figures` gives those
  /// of the comparable ones. Throws InputError if it would pass without having compared anything.
  Judgement judge(const JudgeOptions& options,
                  const std::function<CaseVerdict(const MatchedCase&)>& by_figures) const;

  /// The cases that need statistics, over which the error rate is shared.
  std::size_t count_comparable() const;

  /// Warns of another CPU or compiler, and of cases that neither side ran.
  void remark(Observer& observer) const;

 private:
  Metric metric_;
  std::vector<MatchedCase> cases_;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, std::string> fingerprints_;
};

}  // namespace spbench
