#include "data/mpi/entry_messages.hpp"

#include "data/tensor/renumber.hpp"

namespace spbench::mpi {
namespace {

template <class T>
void put_array(const Buffer<T>& array, std::span<const Index> positions, Buffer<Index>& message) {
  message.push_back(array.empty() ? 0 : positions.size());
  if (array.empty()) return;
  for (const Index position : positions) message.push_back(std::bit_cast<Index>(array[position]));
}

template <class T>
void take_array(std::span<const Index>& message, Buffer<T>& array) {
  array.resize(message.front());
  std::ranges::transform(message.subspan(1, array.size()), array.begin(),
                         [](Index word) { return std::bit_cast<T>(word); });
  message = message.subspan(1 + array.size());
}

EntryView view_of(const Entries& entries, const EntryView& like) {
  const auto read = [&entries](Range range, Entries& part) {
    const auto copy = [&](const auto& source, auto& target) {
      const auto own =
          source.empty() ? std::span(source) : std::span(source).subspan(range.begin, range.size());
      target.assign(own.begin(), own.end());
    };
    part.is_complex = entries.is_complex;
    part.coordinates.resize(entries.order());
    for (std::size_t mode = 0; mode < entries.order(); ++mode)
      copy(entries.coordinates[mode], part.coordinates[mode]);
    copy(entries.values, part.values);
    copy(entries.extras, part.extras);
  };
  return {like.sizes, entries.size(), read, like.is_complex};
}

}  // namespace

void put_entries(const Entries& entries, std::span<const Index> positions, Buffer<Index>& message) {
  for (const Buffer<Index>& mode : entries.coordinates) put_array(mode, positions, message);
  put_array(entries.values, positions, message);
  put_array(entries.extras, positions, message);
}

void take_entries(std::span<const Index>& message, Entries& entries) {
  for (Buffer<Index>& mode : entries.coordinates) take_array(message, mode);
  take_array(message, entries.values);
  take_array(message, entries.extras);
}

void collect_entries(const EntryView& own, const Processes& processes,
                     const std::function<void(const EntryView&)>& receive) {
  constexpr Index entries_a_message = Index{1} << 18;
  const std::vector<Index> counts = processes.gather(own.count);
  for (Index sender = 1; sender < processes.parts(); ++sender) {
    const auto pass_on = [&](Range range) {
      Entries entries(own.sizes.size());
      entries.is_complex = own.is_complex;
      Processes::Messages messages(processes.parts());
      if (processes.part() == sender) {
        own.read(range, entries);
        put_entries(entries, in_order(entries.size()), messages.front());
      }
      messages = processes.exchange(std::move(messages));
      if (!processes.is_first()) return;
      std::span<const Index> message = messages[sender];
      take_entries(message, entries);
      receive(view_of(entries, own));
    };
    for_each_batch({0, counts[sender]}, pass_on, entries_a_message);
  }
}

}  // namespace spbench::mpi
