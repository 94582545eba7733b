#include "support/helpers.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <fstream>
#include <numeric>
#include <sstream>

#include "base/hash.hpp"
#include "data/io/read_tensor.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench::test {
namespace {

/// Hands out a few bytes at a time.
class Pipe : public ByteSource {
 public:
  explicit Pipe(std::string_view bytes) : source_(bytes) {}
  std::size_t read_some(std::span<char> target) override {
    return source_.read_some(target.first(std::min<std::size_t>(target.size(), 1000)));
  }

 private:
  MemorySource source_;
};

std::string spell(const Entries& entries) {
  std::string text;
  for (Index i = 0; i < entries.size(); ++i) {
    for (const auto& mode : entries.coordinates) text += std::to_string(mode[i] + 1) + ' ';
    text += fmt::format("{}\n", entries.values[i]);
  }
  return text;
}

}  // namespace

LoadedTensor read(const std::string& bytes, const ReadSettings& settings, bool as_pipe) {
  MemorySource file(bytes);
  Pipe pipe(bytes);
  const std::string name = settings.path.empty() ? "in" : settings.path;
  return as_pipe ? read_tensor(pipe, name, settings) : read_tensor(file, name, settings);
}

Matrix matrix_of(const std::string& bytes, const FlattenOptions& options) {
  return flatten(read(bytes).tensor, options);
}

std::string spell(const RawTensor& tensor) {
  std::vector<std::size_t> modes(tensor.order());
  std::iota(modes.begin(), modes.end(), 0);
  std::string text;
  Entries entries;
  for (const EntryBlock& block : tensor.blocks) {
    block.unpack(modes, entries);
    text += spell(entries);
  }
  return text;
}

std::string spell(const Matrix& matrix) {
  Entries entries;
  matrix.read_entries({0, matrix.nnz()}, entries);
  return spell(entries);
}

std::string remarks_of(const LoadedTensor& loaded) {
  std::string text;
  for (const Remark& remark : loaded.remarks) text += remark.text + '\n';
  return text;
}

std::string error_of(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

Index Random::below(Index limit) { return scramble(++state_) % limit; }
double Random::real() { return to_signed_unit(scramble(++state_)); }

Workers::Workers(int count) : previous_(omp_get_max_threads()) { omp_set_num_threads(count); }
Workers::~Workers() { omp_set_num_threads(previous_); }

}  // namespace spbench::test
