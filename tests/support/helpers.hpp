#pragma once

#include <functional>
#include <string>
#include <vector>

#include "data/io/loaded_tensor.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/observer.hpp"

namespace spbench::test {

/// A 3 x 2 x 3 tensor, spelt as `spell` would.
inline constexpr const char* clean = "1 1 1 2\n1 1 3 4\n1 2 2 1.5\n3 2 3 -8\n";

/// Reads bytes as the file "in", from a source that can seek or, as a pipe, cannot.
LoadedTensor read(const std::string& bytes, const ReadSettings& settings = {},
                  bool as_pipe = false);
Matrix matrix_of(const std::string& bytes, const FlattenOptions& options = {});

/// The entries as FROSTT lines: a tensor's in file order, a matrix's in stored order.
std::string spell(const RawTensor& tensor);
std::string spell(const Matrix& matrix);
std::string remarks_of(const LoadedTensor& loaded);

/// The message of the Error that `body` throws, or "no error".
std::string error_of(const std::function<void()>& body);

bool has(const std::string& text, const std::string& part);
std::string replace_all(std::string text, const std::string& from, const std::string& to);
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& bytes);

/// The same numbers on every platform, unlike the standard distributions.
class Random {
 public:
  explicit Random(Index seed) : state_(seed << 32) {}
  Index below(Index limit);
  double real();

 private:
  Index state_;
};

/// Sets the loader's thread count for a scope.
class Workers {
 public:
  explicit Workers(int count);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

 private:
  int previous_;
};

struct Collector : Observer {
  std::vector<Record> records;
  std::string messages;

  void on_record(const Record& record) override { records.push_back(record); }
  void on_note(const std::string& text) override { messages += text + '\n'; }
  void on_warning(const std::string& text) override { messages += text + '\n'; }
};

}  // namespace spbench::test
