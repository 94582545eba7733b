#include "support/build_facts.hpp"

namespace spbench::test {

CompilerOptions test_compiler(const std::string& extra_flags) {
  return {TEST_COMPILER, TEST_KERNEL_FLAGS " " + extra_flags, true};
}

std::string program_path() { return TEST_PROGRAM; }
std::string emulator_folder() { return TEST_EMULATOR_FOLDER; }
std::string mpi_launcher() { return TEST_MPI_LAUNCHER; }
std::filesystem::path source_folder() { return TEST_SOURCE_FOLDER; }

}  // namespace spbench::test
