#pragma once

#include <filesystem>
#include <string>

#include "spbench/options.hpp"

namespace spbench::test {

CompilerOptions test_compiler(const std::string& extra_flags = "");
std::string program_path();
/// Empty in a build without the CUDA toolkit.
std::string emulator_folder();
/// Empty in a build without MPI.
std::string mpi_launcher();
std::filesystem::path source_folder();

}  // namespace spbench::test
