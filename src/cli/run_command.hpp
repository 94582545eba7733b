#pragma once

#include "cli/commands.hpp"
#include "results/emitter.hpp"
#include "spbench/run.hpp"

namespace spbench::cli {

/// It acts before the rest of the command line is parsed, so a config file cannot set it.
inline constexpr const char* mpi_flag = "--mpi";

struct RunCommand {
  RunOptions options;
  EmitSettings emit;
  const EmitForm* form = nullptr;
  std::string output = "-";
  bool quiet = false;
  std::string config;
  Shard shard;
  bool resumes = false;
  bool is_dry = false;
  bool is_in_process = false;
};

void add_run_options(CLI::App& command, RunCommand& run);

/// It cannot differ between the tensors of a run.
bool is_for_whole_run(const CLI::Option& option);

}  // namespace spbench::cli
