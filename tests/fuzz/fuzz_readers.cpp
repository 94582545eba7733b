// Any bytes must give a tensor or an Error, and the same one from a file in one chunk as from a
// pipe in many. docs/architecture.md says how to run it.
#include <cstdlib>
#include <string>
#include <utility>

#include "data/io/read_tensor.hpp"
#include "data/tensor/entry_hash.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench {
namespace {

class Pipe : public ByteSource {
 public:
  explicit Pipe(std::string_view bytes) : source_(bytes) {}
  std::size_t read_some(std::span<char> target) override { return source_.read_some(target); }

 private:
  MemorySource source_;
};

/// Some readers go by a name or an option, so the first byte chooses those. seed.sh knows the
/// letters.
ReadSettings take_settings(std::string_view& bytes) {
  const char choice = bytes.empty() ? ' ' : bytes.front();
  bytes.remove_prefix(bytes.empty() ? 0 : 1);
  ReadSettings settings;
  settings.path = "in";
  if (choice == 'x') settings.is_operand = true;
  if (choice == 'c') settings.table = TableColumns{{"a", "b"}, "v"};
  if (choice == 'd') settings.dims = {3, 3};
  if (choice == 't') settings.path = "in.tns";
  if (choice == 'g') settings.path = "in.graph";
  if (choice == 's') settings.path = "in.smtx";
  return settings;
}

std::string outcome(ByteSource&& source, const ReadSettings& settings) {
  try {
    LoadedTensor loaded = read_tensor(source, settings.path, settings);
    if (loaded.ktensor)
      return "a ktensor of rank " + std::to_string(loaded.ktensor->weights.size());
    return fingerprint(flatten(std::move(loaded.tensor), {}));
  } catch (const InputError&) {
    return "refused";
  }
}

}  // namespace
}  // namespace spbench

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace spbench;
  [[maybe_unused]] static const bool limited = (memory::set_limit(256 << 20), true);
  std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const ReadSettings whole = take_settings(bytes);
  ReadSettings in_pieces = whole;
  in_pieces.chunk_bytes = 16 + size % 64;
  try {
    const std::string expected = outcome(MemorySource(bytes), whole);
    if (outcome(Pipe(bytes), in_pieces) != expected) std::abort();
    if (outcome(MemorySource(bytes), in_pieces) != expected) std::abort();
  } catch (const ResourceError&) {
    // A small archive may hold more than the limit.
  }
  return 0;
}
