#pragma once

#include <memory>
#include <string>

#include "core/output_file.hpp"
#include "results/emitter.hpp"

namespace spbench {

/// Saves each record as it arrives. An existing file stays until there is one, and from then on
/// the file is a whole document after every record.
class ResultOutput {
 public:
  /// "-" is standard output. Throws InputError at once if the path cannot be written.
  ResultOutput(std::string path, std::unique_ptr<Emitter> emitter);

  void start(const Environment& environment) { unsaved_ = emitter_->opening(environment); }
  void add(const Record& record) { save(emitter_->record(record)); }
  void matrix_done() { save(emitter_->matrix_done()); }
  void finish();

 private:
  void save(const std::string& piece);

  std::string path_;
  std::unique_ptr<Emitter> emitter_;
  OutputFile file_;
  std::string unsaved_;  ///< For a document that is rewritten whole, all of it.
  bool needs_closing_ = false;
};

}  // namespace spbench
