#include "base/system/processes.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <cstdlib>

#include "base/hash.hpp"
#include "base/system/modules.hpp"
#include "base/system/topology.hpp"

namespace spbench {
namespace {

/// Unwinds a process that has learnt of another's failure. It is no Error, so no handler stops it.
class OtherRankFailed : public std::exception {};

/// A process has stopped if it has learnt of another's failure.
enum class Standing : char { running, stopped, failed };

std::vector<Standing> standings(Messenger& messenger, Standing own) {
  std::vector<Standing> all(static_cast<std::size_t>(messenger.size));
  messenger.all_gather(&own, sizeof own, all.data());
  return all;
}

/// A launcher that belongs to another MPI starts processes that each believe themselves alone.
void refuse_foreign_launcher(const Messenger& messenger) {
  if (messenger.size > 1) return;
  // Slurm comes last, since a true launcher may run inside one of its steps.
  for (const char* variable :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* count = std::getenv(variable);
    if (count == nullptr) continue;
    if (std::strtol(count, nullptr, 10) <= 1) return;
    throw ResourceError(fmt::format(
        "--mpi: the launcher started {} processes ({}), but {} sees only this one; use that "
        "library's own mpirun, or build spbench with the launcher's MPI",
        count, variable, messenger.library));
  }
}

std::unique_ptr<Messenger> start_messenger() {
  const auto path = find_module("mpi");
  if (!path) {
    throw ResourceError(
        "--mpi: this spbench was built without MPI; install libopenmpi-dev (Debian) or openmpi "
        "(conda-forge), and build it again");
  }
  // MPI libraries load parts of their own, which look for its symbols globally.
  void* module = dlopen(path->c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* start = module == nullptr ? nullptr : dlsym(module, "spbench_start_messenger");
  if (start == nullptr) throw ResourceError(fmt::format("--mpi: MPI did not load: {}", dlerror()));
  std::unique_ptr<Messenger> messenger(
      reinterpret_cast<decltype(&spbench_start_messenger)>(start)());
  if (!messenger) throw ResourceError("--mpi: this MPI lacks MPI_THREAD_SERIALIZED");
  refuse_foreign_launcher(*messenger);
  return messenger;
}

}  // namespace

Processes::Processes(std::unique_ptr<Messenger> messenger) : messenger_(std::move(messenger)) {
  together([&] { divide_node(); });
}

const Processes& Processes::alone() {
  static const Processes one;
  return one;
}

const Processes& Processes::world() {
  static const Processes all(start_messenger());
  return all;
}

// A launcher may give several processes the same cores, and each would then pin its threads to the
// first of them. All processes get equally many, so that they default to the same thread counts.
void Processes::divide_node() {
  const Topology topology = Topology::read();
  auto mask = static_cast<Index>(messenger_->node);
  for (const Topology::Core& core : topology.cores)
    mask = scramble(scramble(mask) + static_cast<Index>(core.cpus.front()));
  const std::vector<Index> masks = gather(mask);
  const auto rivals = static_cast<Index>(std::ranges::count(masks, mask));
  const auto earlier = static_cast<Index>(std::ranges::count(std::span(masks).first(part()), mask));
  const Index cores = topology.cores.size();
  const Index each = std::ranges::min(gather(cores / rivals));
  outnumber_cores_ = each == 0;
  memory::divide_among(
      static_cast<int>(std::ranges::count(gather(messenger_->node), messenger_->node)));
  if (openmp_pins_threads()) return;

  CpuList own;
  const Index first = earlier * cores / rivals;
  for (Index i = first; i < first + std::max<Index>(each, 1); ++i)
    own.insert(own.end(), topology.cores[i].cpus.begin(), topology.cores[i].cpus.end());
  set_thread_affinity(own);
  omp_set_num_threads(std::min(omp_get_max_threads(), static_cast<int>(own.size())));
}

void Processes::together(const std::function<void()>& body) const {
  if (size() == 1) return body();
  // Outside the `try`, so that a failure from before goes on to the `together` that it is in.
  wait_for_all();
  try {
    body();
    wait_for_all();
  } catch (const OtherRankFailed&) {
    agree_on_failure(std::nullopt);
  } catch (const std::exception& error) {
    agree_on_failure(Fault::of(error));
  }
}

void Processes::wait_for_all() const {
  if (size() == 1) return;
  if (std::ranges::count(standings(*messenger_, Standing::running), Standing::running) < size())
    throw OtherRankFailed();
}

// Each round here meets the others' `wait_for_all`, until they have all unwound to this place.
void Processes::agree_on_failure(const std::optional<Fault>& own) const {
  std::vector<Standing> all;
  do {
    all = standings(*messenger_, own ? Standing::failed : Standing::stopped);
  } while (std::ranges::count(all, Standing::running) > 0);

  const auto process = static_cast<int>(std::ranges::find(all, Standing::failed) - all.begin());
  Fault first = own.value_or(Fault());
  messenger_->broadcast(&first.kind, sizeof first.kind, process);
  broadcast_unchecked(first.message, process);
  if (process > 0) first.message = fmt::format("rank {}: {}", process, first.message);
  first.raise();
}

void Processes::sum_each_unchecked(std::span<double> numbers) const {
  if (size() == 1) return;
  std::vector<double> all(std::min<Index>(numbers.size(), batch_size) * parts());
  for_each_batch({0, numbers.size()}, [&](Range batch) {
    messenger_->all_gather(&numbers[batch.begin], static_cast<int>(batch.size() * sizeof(double)),
                           all.data());
    for (Index i = 0; i < batch.size(); ++i) {
      double& sum = numbers[batch.begin + i] = 0;
      for (Index process = 0; process < parts(); ++process) sum += all[process * batch.size() + i];
    }
  });
}

std::vector<std::string> Processes::gather_texts(const std::string& own) const {
  if (size() == 1) return {own};
  std::vector<std::string> texts;
  for (const Buffer<Index>& letters : exchange(Messages(parts(), {own.begin(), own.end()}))) {
    std::string& text = texts.emplace_back();
    for (const Index letter : letters) text += static_cast<char>(letter);
  }
  return texts;
}

void Processes::broadcast(std::string& text) const {
  wait_for_all();
  if (size() > 1) broadcast_unchecked(text, 0);
}

void Processes::broadcast_unchecked(std::string& text, int from) const {
  Index length = text.size();
  messenger_->broadcast(&length, sizeof length, from);
  text.resize(length);
  const auto send = [&](Range range) {
    messenger_->broadcast(&text[range.begin], static_cast<int>(range.size()), from);
  };
  for_each_batch({0, length}, send, INT32_MAX);
}

Processes::Messages Processes::exchange(Messages outgoing) const {
  if (size() == 1) return outgoing;
  std::vector<Index> lengths;
  for (const Buffer<Index>& message : outgoing) lengths.push_back(message.size());
  const Stretches sends = stretches_of(lengths);
  Buffer<Index> sent;
  sent.reserve(std::accumulate(lengths.begin(), lengths.end(), Index{0}));
  for (Buffer<Index>& message : outgoing) {
    sent.insert(sent.end(), message.begin(), message.end());
    message = Buffer<Index>();
  }

  const Stretches one_each = stretches_of(std::vector<Index>(parts(), 1));
  std::vector<Index> expected(parts());
  wait_for_all();
  exchange_unchecked(lengths.data(), one_each, expected.data(), one_each, sizeof(Index));
  const Stretches receives = stretches_of(expected);
  Buffer<Index> received(std::accumulate(expected.begin(), expected.end(), Index{0}));
  wait_for_all();
  exchange_unchecked(sent.data(), sends, received.data(), receives, sizeof(Index));

  sent = Buffer<Index>();
  Messages incoming;
  for (Index i = 0; i < parts(); ++i) {
    const auto first = received.begin() + receives.starts[i];
    incoming.emplace_back(first, first + receives.counts[i]);
  }
  return incoming;
}

void Processes::exchange_unchecked(const void* sent, const Stretches& sends, void* received,
                                   const Stretches& receives, int unit_bytes) const {
  messenger_->all_to_all(sent, sends, received, receives, unit_bytes);
}

Stretches stretches_of(std::span<const Index> lengths) {
  Stretches stretches;
  Index total = 0;
  for (const Index length : lengths) {
    stretches.starts.push_back(static_cast<int>(total));
    stretches.counts.push_back(static_cast<int>(length));
    total += length;
    if (total > INT32_MAX)
      throw ResourceError("a rank would exchange more than 2^31 items at once; use more ranks");
  }
  return stretches;
}

}  // namespace spbench
