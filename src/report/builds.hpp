// On what hardware and with what build each record was measured.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "results/saved_results.hpp"

namespace spbench::report {

/// The CPU, or the GPU for a case that ran there.
std::string processor_of(const Record& record);

/// The processor and the host.
using Hardware = std::pair<std::string, std::string>;

/// Times from different builds are never pooled or compared.
struct Build {
  std::string version{};
  std::string commit{};
  std::string compiler{};
  std::string flags{};

  // NOLINTNEXTLINE(modernize-use-nullptr): it fires on the 0 that the compiler compares with.
  auto operator<=>(const Build&) const = default;
  /// "spbench 0.1.0 (commit f232c10a9b3e)", or as much of that as is known.
  std::string program() const;
};

/// A library's record names no compiler, so it goes with its run's, its file's or its machine's.
class Builds {
 public:
  /// `files` must outlive it.
  Builds(const std::vector<SavedResults>& files, bool merges_hosts);

  Hardware hardware_of(const Record& record) const;
  Build of(const Record& record, const SavedResults& file) const;

 private:
  /// With spbench's own build, then a file or null, and then a run's time or nothing.
  using Scope = std::tuple<Hardware, std::string, const SavedResults*, std::string>;
  /// The narrowest first.
  std::vector<Scope> scopes_of(const Record& record, const SavedResults& file) const;

  bool merges_hosts_;
  std::map<Scope, Build> first_builds_;
};

/// If one plugin was timed with different sources or flags, each of those becomes a setting of it,
/// such as build=9f3a01c2.
std::vector<Record> with_plugin_builds(std::span<const Record* const> records);

}  // namespace spbench::report
