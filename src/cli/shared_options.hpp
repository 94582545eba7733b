// The options that several commands have.
#pragma once

#include "cli/commands.hpp"
#include "spbench/options.hpp"

namespace spbench::cli {

inline constexpr const char* usual_dtype_help = "[f64; c128 for a complex file]";

/// A number, or "max".
int parse_thread_count(const std::string& count);

/// --tns, and the same as positional arguments.
void add_tensor_files(CLI::App& command, RunOptions& options);

/// How a file is read and flattened, with --seed and --memory-limit.
void add_input_options(CLI::App& command, RunOptions& options);

/// The axes of the sweep.
void add_case_options(CLI::App& command, RunOptions& options);

void add_compiler_options(CLI::App& command, CompilerOptions& options);

CLI::Option* add_dims(CLI::App& command, const std::string& help, std::vector<std::uint64_t>& dims);
void add_seed(CLI::App& command, std::uint64_t& seed);
void add_quiet(CLI::App& command, bool& quiet);

}  // namespace spbench::cli
