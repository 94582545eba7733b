#include "data/order/suitesparse.hpp"

#define NCOMPLEX
#include <amd.h>
#include <cs.h>

#include <memory>
#include <numeric>
#include <stdexcept>

#include "data/tensor/renumber.hpp"

namespace spbench::order {
namespace {

/// SuiteSparse's 64-bit index is the signed twin of ours.
std::int64_t* as_signed(const Index* indices) {
  return reinterpret_cast<std::int64_t*>(const_cast<Index*>(indices));
}

/// The libraries allocate outside the budget, so it is asked first.
void require_workspace(const Graph& graph, double words_an_entry, double words_a_vertex,
                       std::string_view subject) {
  const double words = words_an_entry * static_cast<double>(graph.adjacent.size()) +
                       words_a_vertex * static_cast<double>(graph.size());
  memory::require(words * sizeof(Index), subject);
}

template <class T, class Free>
std::unique_ptr<T, Free> owned(T* allocated, Free free) {
  if (allocated == nullptr) throw ResourceError("the system ran out of memory counting the fill");
  return {allocated, free};
}

}  // namespace

Buffer<Index> approximate_minimum_degree(const Graph& graph) {
  // AMD refuses the null pointer of an empty array.
  if (graph.adjacent.empty()) return in_order(graph.size());
  Buffer<Index> permutation(graph.size());
  require_workspace(graph, 1.2, 9, "AMD");
  const auto status = amd_l_order(static_cast<std::int64_t>(graph.size()),
                                  as_signed(graph.offsets.data()), as_signed(graph.adjacent.data()),
                                  as_signed(permutation.data()), nullptr, nullptr);
  if (status == AMD_OUT_OF_MEMORY) throw ResourceError("the system ran out of memory in AMD");
  if (status != AMD_OK) throw std::logic_error("AMD found the graph malformed");
  return permutation;
}

Index cholesky_fill(const Graph& graph, std::span<const Index> positions) {
  if (graph.adjacent.empty()) return graph.size();
  require_workspace(graph, 1.5, 10, "counting the fill");
  const auto size = static_cast<std::int64_t>(graph.size());
  const cs_dl whole{.nzmax = static_cast<std::int64_t>(graph.adjacent.size()),
                    .m = size,
                    .n = size,
                    .p = as_signed(graph.offsets.data()),
                    .i = as_signed(graph.adjacent.data()),
                    .x = nullptr,
                    .nz = -1};
  const auto upper = owned(cs_dl_symperm(&whole, as_signed(positions.data()), 0), cs_dl_spfree);
  const auto parents = owned(cs_dl_etree(upper.get(), 0), cs_dl_free);
  const auto postorder = owned(cs_dl_post(parents.get(), size), cs_dl_free);
  const auto counts =
      owned(cs_dl_counts(upper.get(), parents.get(), postorder.get(), 0), cs_dl_free);
  return static_cast<Index>(std::reduce(counts.get(), counts.get() + size));
}

}  // namespace spbench::order
