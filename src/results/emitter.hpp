#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/wrapping.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Turns a run into text, piece by piece. The pieces so far and `closing` make a whole document.
class Emitter {
 public:
  virtual ~Emitter() = default;

  virtual std::string opening(const Environment& /*environment*/) { return {}; }
  virtual std::string record(const Record& record) = 0;
  virtual std::string matrix_done() { return {}; }
  virtual std::string closing() const { return {}; }

  virtual std::unique_ptr<Emitter> clone() const = 0;
};

template <class Derived>
class CopyableEmitter : public Emitter {
 public:
  std::unique_ptr<Emitter> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

struct EmitSettings {
  std::string command_line;
  std::string baseline{};  ///< The variant that a table's speed-ups are over, if not the usual.
  TextStyle style{};
  bool explains = false;  ///< A table also says what bounds each case.
};

struct EmitForm {
  std::string_view name;
  std::vector<std::string_view> extensions;
  std::unique_ptr<Emitter> (*make)(const EmitSettings&);
  bool is_readable = false;  ///< Its records can be read back.
  bool has_reasons = true;   ///< It can say why a case was skipped.
  bool can_explain = false;
};

const std::vector<EmitForm>& emit_forms();

/// Null if there is none.
const EmitForm* find_emit_form(std::string_view name);
const EmitForm* emit_form_for_file(const std::string& path);

}  // namespace spbench
