#include <mpi.h>

#include <array>
#include <map>

#include "base/system/messenger.hpp"

namespace {

class MpiMessenger : public spbench::Messenger {
 public:
  explicit MpiMessenger(bool ends_mpi) : ends_mpi_(ends_mpi) {
    MPI_Comm_dup(MPI_COMM_WORLD, &all_);
    MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(all_, &process);
    MPI_Comm_size(all_, &size);
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, process, MPI_INFO_NULL, &neighbours);
    MPI_Allreduce(&process, &node, 1, MPI_INT, MPI_MIN, neighbours);
    MPI_Comm_free(&neighbours);

    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    library = text.data();
    library = library.substr(0, library.find_first_of(",\n"));
  }

  ~MpiMessenger() override {
    if (!ends_mpi_) return;
    for (auto& [bytes, unit] : units_) MPI_Type_free(&unit);
    MPI_Finalize();
  }
  MpiMessenger(const MpiMessenger&) = delete;
  MpiMessenger& operator=(const MpiMessenger&) = delete;

  void all_gather(const void* own, int bytes, void* all) override {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, all_);
  }

  void broadcast(void* data, int bytes, int from) override {
    MPI_Bcast(data, bytes, MPI_BYTE, from, all_);
  }

  void all_to_all(const void* sent, const spbench::Stretches& sends, void* received,
                  const spbench::Stretches& receives, int unit_bytes) override {
    const auto [unit, is_new] = units_.emplace(unit_bytes, MPI_DATATYPE_NULL);
    if (is_new) {
      MPI_Type_contiguous(unit_bytes, MPI_BYTE, &unit->second);
      MPI_Type_commit(&unit->second);
    }
    MPI_Alltoallv(sent, sends.counts.data(), sends.starts.data(), unit->second, received,
                  receives.counts.data(), receives.starts.data(), unit->second, all_);
  }

 private:
  bool ends_mpi_;
  MPI_Comm all_ = MPI_COMM_NULL;
  std::map<int, MPI_Datatype> units_;
};

}  // namespace

spbench::Messenger* spbench_start_messenger() {
  int was_running = 0;
  int threading = MPI_THREAD_SINGLE;
  MPI_Initialized(&was_running);
  if (was_running == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  MPI_Query_thread(&threading);
  return threading < MPI_THREAD_SERIALIZED ? nullptr : new MpiMessenger(was_running == 0);
}
