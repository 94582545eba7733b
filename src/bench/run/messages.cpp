#include "bench/run/messages.hpp"

#include <cstring>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>

namespace spbench {
namespace {

// Each of these calls `visit` on the members of one type, for writing and for reading alike. The
// structured bindings stop compiling when a type gains a member that is not listed.

void visit_members(Event& event, auto visit) {
  auto& [kind, text, count, total, records, fault] = event;
  visit(kind, text, count, total, records, fault.kind, fault.message);
}

void visit_members(Record& record, auto visit) {
  for_each_field(record, [&](const char* /*name*/, auto& member) { visit(member); });
  visit(record.samples_ms, record.history, record.file, record.row_dims, record.column_dims);
}

void visit_members(Assignment& assignment, auto visit) {
  auto& [sweep, job, progress] = assignment;
  auto& [input, label, shard, order] = job;
  visit(sweep, input, label, shard.index, shard.count, order, progress.by_name);
}

void visit_members(Progress::Entry& entry, auto visit) { visit(entry.rounds, entry.fingerprint); }

template <class First, class Second>
void visit_members(std::pair<First, Second>& pair, auto visit) {
  visit(const_cast<std::remove_const_t<First>&>(pair.first), pair.second);
}

template <class T>
concept Container = requires(T items) {
  items.size();
};

class MessageWriter {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Container<T>) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      visit_members(const_cast<T&>(value),
                    [this](const auto&... members) { (this->put(members), ...); });
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  std::string bytes;
};

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : bytes_(bytes) {}

  template <class T>
  void take(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      if (bytes_.size() < sizeof value)
        throw ResourceError("a message between processes is damaged");
      std::memcpy(&value, bytes_.data(), sizeof value);
      bytes_.remove_prefix(sizeof value);
    } else if constexpr (Container<T>) {
      for (auto count = next<std::size_t>(); count > 0; --count)
        value.push_back(next<typename T::value_type>());
    } else {
      visit_members(value, [this](auto&... members) { (this->take(members), ...); });
    }
  }
  template <class T>
  void take(std::optional<T>& value) {
    if (next<bool>()) take(value.emplace());
  }
  template <class Key, class T>
  void take(std::map<Key, T>& items) {
    for (auto count = next<std::size_t>(); count > 0; --count)
      items.insert(next<std::pair<Key, T>>());
  }

  template <class T>
  T next() {
    T value{};
    take(value);
    return value;
  }

 private:
  std::string_view bytes_;
};

}  // namespace

template <class Message>
std::string encode(const Message& message) {
  MessageWriter writer;
  writer.put(message);
  return std::move(writer.bytes);
}

template <class Message>
Message decode(std::string_view bytes) {
  return MessageReader(bytes).next<Message>();
}

template std::string encode(const Briefing&);
template std::string encode(const Assignment&);
template std::string encode(const Event&);
template std::string encode(const std::vector<Record>&);
template std::vector<Record> decode(std::string_view);
template Briefing decode(std::string_view);
template Assignment decode(std::string_view);
template Event decode(std::string_view);

}  // namespace spbench
