#pragma once

#include <functional>
#include <map>
#include <string>

#include "bench/check/passed_blocks.hpp"
#include "kernels/reference/reference.hpp"
#include "kernels/reference/sparse_probes.hpp"

namespace spbench {

/// The right answers that the cases on one matrix have in common, by a key that names the work.
class KeptReferences {
 public:
  /// Null if none is kept.
  const Reference* find(const std::string& key) const;

  /// Keeps it if that takes only a small part of the memory, at the cost of the others if need be.
  /// Returns the kept one, or else `reference` itself.
  const Reference& keep_if_small(const std::string& key, const Reference& reference);
  /// Keeps it to the end, whatever its size.
  void keep_for_good(const std::string& key, Reference reference);

  /// What has passed against the right answer with that key, whether or not it is kept.
  PassedBlocks& passed_blocks(const std::string& key, const Reference& reference);

  /// The sparse probes for that work. `plan` is called only the first time.
  const SparseProbes& sparse_probes(const std::string& work,
                                    const std::function<SparseProbes()>& plan);

  /// Frees those that can be worked out again, unless `bytes` more fit easily beside them.
  void make_room(double bytes);

 private:
  std::map<std::string, Reference> dispensable_;
  std::map<std::string, Reference> needed_;
  std::map<std::string, PassedBlocks> passed_;
  std::map<std::string, SparseProbes> probes_;
};

}  // namespace spbench
