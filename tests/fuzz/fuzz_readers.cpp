// Any bytes must give a tensor or an Error, and the same one from a file in one chunk as from a
// pipe in many. docs/architecture.md says how to run it.
#include <cstdlib>
#include <string>
#include <utility>

#include "io/read_tensor.hpp"
#include "tensor/entry_hash.hpp"
#include "tensor/flatten.hpp"

namespace spbench {
namespace {

class Pipe : public ByteSource {
 public:
  explicit Pipe(std::string_view bytes) : source_(bytes) {}
  std::size_t read_some(std::span<char> target) override { return source_.read_some(target); }

 private:
  MemorySource source_;
};

std::string outcome(ByteSource&& source, const ReadSettings& settings) {
  try {
    LoadedTensor loaded = read_tensor(source, "in", settings);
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
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  ReadSettings whole;
  whole.is_operand = size % 7 == 0;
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
