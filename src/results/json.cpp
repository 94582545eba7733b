#include <fmt/format.h>

#include <utility>

#include "base/choices.hpp"
#include "base/json_value.hpp"
#include "results/forms.hpp"

namespace spbench {
namespace {

template <class T>
Json field(const T& value) {
  return value;
}
template <class T>
Json field(const std::optional<T>& value) {
  return or_null(value);
}
Json field(Status status) { return name_of(status); }

std::string record_text(const Record& record) {
  Json object;
  for_each_field(record, [&](const char* name, const auto& value) { object[name] = field(value); });
  object["samples_ms"] = record.samples_ms;
  if (!record.history.empty()) object["history"] = record.history;
  return json_text(object);
}

class JsonEmitter : public CopyableEmitter<JsonEmitter> {
 public:
  explicit JsonEmitter(std::string command_line) : command_line_(std::move(command_line)) {}

  std::string opening(const Environment& environment) override {
    const Json object{{"host", environment.host},
                      {"cpu", environment.cpu},
                      {"cores", environment.cores},
                      {"cache_bytes", environment.cache_bytes},
                      {"gpu", or_null(environment.gpu)},
                      {"gpu_driver", or_null(environment.gpu_driver)},
                      {"compiler", or_null(environment.compiler)},
                      {"compiler_flags", environment.compiler_flags},
                      {"libraries", environment.libraries},
                      {"version", environment.version},
                      {"command_line", command_line_},
                      {"time", environment.time}};
    return fmt::format("{{\"schema\":{},\n\"environment\":{},\n\"results\":[", json_schema,
                       json_text(object));
  }

  std::string record(const Record& record) override {
    return std::exchange(separator_, ",\n") + record_text(record);
  }

  std::string closing() const override { return "\n]}\n"; }

 private:
  std::string command_line_;
  const char* separator_ = "\n";
};

class JsonLinesEmitter : public CopyableEmitter<JsonLinesEmitter> {
 public:
  std::string record(const Record& record) override { return record_text(record) + '\n'; }
};

}  // namespace

std::unique_ptr<Emitter> make_json_emitter(const EmitSettings& settings) {
  return std::make_unique<JsonEmitter>(settings.command_line);
}

std::unique_ptr<Emitter> make_json_lines_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<JsonLinesEmitter>();
}

}  // namespace spbench
