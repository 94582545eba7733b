// What spbench needs of MPI. The module mpi.so implements it, so the program links no MPI library.
#pragma once

#include <string>
#include <vector>

namespace spbench {

/// For each process, a stretch of a buffer. MPI counts in 32 bits, so the unit may be many bytes.
struct Stretches {
  std::vector<int> counts;
  std::vector<int> starts;
};

/// A failed call ends every process, as MPI does by default.
class Messenger {
 public:
  virtual ~Messenger() = default;

  virtual void all_gather(const void* own, int bytes, void* all) = 0;
  virtual void broadcast(void* data, int bytes, int from) = 0;
  virtual void all_to_all(const void* sent, const Stretches& sends, void* received,
                          const Stretches& receives, int unit_bytes) = 0;

  int process = 0;
  int size = 1;
  int node = 0;  ///< The lowest process that shares this one's memory.
  std::string library;
};

}  // namespace spbench

/// Starts MPI unless it runs already. Null if it cannot take calls from several threads in turn.
extern "C" spbench::Messenger* spbench_start_messenger();
