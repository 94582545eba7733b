#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/system/output_file.hpp"
#include "results/emitter.hpp"

namespace spbench {

/// Saves each record as it arrives. An existing file stays until there is one, and from then on
/// the file is a whole document after every record.
class ResultOutput {
 public:
  /// "-" is standard output. Throws InputError at once if the path cannot be written.
  ResultOutput(std::string path, std::unique_ptr<Emitter> emitter);

  /// The records that the file has now. A timed or failed one stays in it until `keep` or `add`
  /// brings its case, so that an interruption loses nothing.
  void take_over(const std::vector<Record>& earlier);
  /// Leaves the existing file as it is until a record has a time.
  void wait_for_a_time() { is_waiting_ = true; }
  bool is_waiting() const { return is_waiting_; }

  void start(const Environment& environment) { unsaved_ = emitter_->opening(environment); }
  /// An earlier run's record, which is saved with the first new one.
  void keep(const Record& record);
  /// Makes the document even if it has no new record.
  void save_as_it_is() { write_unsaved(); }
  /// Returns false if the case was skipped, and so keeps its earlier time.
  bool add(const Record& record);
  void matrix_done() { save(emitter_->matrix_done()); }
  /// For the end of a whole run, which has tried their cases again under whatever names.
  void drop_earlier_failures();
  void finish();

  // For a crash, which leaves no time to do more than write and publish.
  /// Holds all that is saved so far. It is valid until the next record.
  OutputFile& file_for_ending();
  /// What that file lacks to be a whole document that ends with these records. Empty if the
  /// existing file is to stay.
  std::string ending_with(const std::vector<Record>& records) const;

 private:
  /// By their names as JSON holds them, which may be the same for several.
  using Earlier = std::multimap<std::string, Record>;

  /// Returns the record that stands for the case from now on, and takes it out of `earlier`.
  static Record settle(Earlier& earlier, const Record& record);
  bool appends() const { return is_appending_ || file_.is_stream(); }
  std::string closing_with(Earlier earlier, const std::vector<Record>& records) const;
  void save(const std::string& piece);
  void write_unsaved();

  std::string path_;
  std::unique_ptr<Emitter> emitter_;
  OutputFile file_;
  std::string unsaved_;  ///< For a document that is rewritten whole, all of it.
  std::optional<OutputFile> spare_;
  Earlier earlier_;
  bool is_waiting_ = false;
  bool has_saved_ = false;
  bool needs_closing_ = false;
  /// Rewriting a document for each record takes quadratic time, so it grows in place once it can.
  bool is_appending_ = false;
};

}  // namespace spbench
