// The files STEM-mode-N.map beside a tensor that was made from a table. As in FROSTT, line i holds
// the key of index i.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/system/file_lock.hpp"
#include "base/system/output_file.hpp"
#include "spbench/observer.hpp"

namespace spbench {

class KeyMaps {
 public:
  /// Opens the files, so that a bad place is refused before the table is read. If s.tns has taken
  /// the usual names, those for s.npz start with its whole name. Throws InputError.
  KeyMaps(const std::string& tensor_path, std::size_t order);

  /// Throws InputError if that would change keys which another tensor may share.
  void write(const std::vector<std::vector<std::string>>& keys, Observer& observer);

  /// Without this call, no file appears.
  void publish();

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  OutputClaim claim_;
  std::string sharer_;  ///< Another tensor that the files may belong to.
  std::vector<std::string> paths_;
  std::deque<OutputFile> files_;
};

}  // namespace spbench
