#include "bench/check/kept_references.hpp"

#include <utility>

namespace spbench {

const Reference* KeptReferences::find(const std::string& key) const {
  for (const auto* kept : {&needed_, &dispensable_}) {
    if (const auto found = kept->find(key); found != kept->end()) return &found->second;
  }
  return nullptr;
}

const Reference& KeptReferences::keep_if_small(const std::string& key, const Reference& reference) {
  constexpr double most_of_free_memory = 1.0 / 32;
  const double allowance = most_of_free_memory * static_cast<double>(memory::available());
  double bytes = reference.bytes_to_keep();
  if (bytes > allowance) return reference;
  for (const auto& [other_key, other] : dispensable_) bytes += other.bytes_to_keep();
  if (bytes > allowance) dispensable_.clear();
  Reference kept = reference;
  kept.keep();
  return dispensable_.emplace(key, std::move(kept)).first->second;
}

void KeptReferences::keep_for_good(const std::string& key, Reference reference) {
  reference.keep();
  needed_.emplace(key, std::move(reference));
}

PassedBlocks& KeptReferences::passed_blocks(const std::string& key, const Reference& reference) {
  return passed_.try_emplace(key, reference.block_count()).first->second;
}

const SparseProbes& KeptReferences::sparse_probes(const std::string& work,
                                                  const std::function<SparseProbes()>& plan) {
  if (!probes_.contains(work)) probes_.emplace(work, plan());
  return probes_.at(work);
}

void KeptReferences::make_room(double bytes) {
  if (2 * bytes < static_cast<double>(memory::available())) return;
  passed_.clear();
  if (dispensable_.empty()) return;
  dispensable_.clear();
  memory::trim();
}

}  // namespace spbench
