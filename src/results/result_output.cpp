#include "results/result_output.hpp"

#include <utility>

namespace spbench {

ResultOutput::ResultOutput(std::string path, std::unique_ptr<Emitter> emitter)
    : path_(std::move(path)), emitter_(std::move(emitter)), file_(path_) {}

void ResultOutput::save(const std::string& piece) {
  if (piece.empty()) return;
  unsaved_ += piece;
  const std::string closing = emitter_->closing();
  if (closing.empty() || file_.is_stream()) {
    file_.write(std::exchange(unsaved_, {}));
    file_.publish();
    needs_closing_ = true;
    return;
  }
  OutputFile replacement(path_);
  replacement.write(unsaved_);
  replacement.write(closing);
  replacement.publish();
}

void ResultOutput::finish() {
  if (std::exchange(needs_closing_, false)) file_.write(emitter_->closing());
}

}  // namespace spbench
