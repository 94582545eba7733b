// Reverse Cuthill-McKee. Each component is searched breadth first, neighbours of low degree first,
// from a vertex at its rim. That vertex is found as George and Liu do: search again from the last
// level for as long as that makes the search deeper.
#include "data/order/cuthill_mckee.hpp"

#include <utility>

namespace spbench::order {
namespace {

class CuthillMcKee {
 public:
  explicit CuthillMcKee(const Graph& graph) : graph_(graph), states_(graph.size()) {
    for (Index vertex = 0; vertex < graph.size(); ++vertex)
      states_[vertex] = static_cast<std::uint8_t>(std::min(graph.degree(vertex), degree_mask));
    order_.reserve(graph.size());
  }

  Buffer<Index> run() {
    for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
      if (!is_reached(vertex)) add_component(vertex);
    }
    return std::move(order_);
  }

 private:
  struct Search {
    Index depth = 0;
    Index last_level = 0;  ///< Where it starts in the order.
  };

  static constexpr Index degree_mask = 127;

  bool is_reached(Index vertex) const { return states_[vertex] > degree_mask; }

  auto by_degree() const {
    return [this](Index vertex) {
      const Index degree = states_[vertex] & degree_mask;
      return std::pair(degree < degree_mask ? degree : graph_.degree(vertex), vertex);
    };
  }

  void add_component(Index member) {
    const Index first = order_.size();
    Search search = search_from(member);
    for (Index depth = 0; search.depth > depth;) {
      depth = search.depth;
      const Index root =
          std::ranges::min(std::span(order_).subspan(search.last_level), {}, by_degree());
      for (const Index vertex : std::span(order_).subspan(first)) states_[vertex] &= degree_mask;
      order_.resize(first);
      search = search_from(root);
    }
  }

  /// Appends the root's component to the order.
  Search search_from(Index root) {
    Search search{0, order_.size()};
    reach(root);
    for (Index next = search.last_level, level_end = next + 1; next < order_.size(); ++next) {
      if (next == level_end) search = {search.depth + 1, std::exchange(level_end, order_.size())};
      prefetch_after(next);
      const Index known = order_.size();
      for (const Index neighbour : graph_.neighbours(order_[next])) reach(neighbour);
      std::ranges::sort(std::span(order_).subspan(known), {}, by_degree());
    }
    return search;
  }

  /// Once a graph outgrows the cache, every step would wait for memory three times over. GCC
  /// drops a call to a function that only prefetches, unless it is inlined.
  [[gnu::always_inline]] void prefetch_after(Index position) const {
    constexpr Index step = 8;
    if (position + 3 * step >= order_.size()) return;
    __builtin_prefetch(&graph_.offsets[order_[position + 3 * step]]);
    __builtin_prefetch(graph_.neighbours(order_[position + 2 * step]).data());
    for (const Index neighbour : graph_.neighbours(order_[position + step]))
      __builtin_prefetch(&states_[neighbour]);
  }

  void reach(Index vertex) {
    if (is_reached(vertex)) return;
    states_[vertex] |= degree_mask + 1;
    order_.push_back(vertex);
  }

  const Graph& graph_;
  /// A byte a vertex stays in the cache. It has the degree if that is small, and whether the search
  /// has reached the vertex.
  Buffer<std::uint8_t> states_;
  Buffer<Index> order_;
};

}  // namespace

Buffer<Index> reverse_cuthill_mckee(const Graph& graph) {
  Buffer<Index> order = CuthillMcKee(graph).run();
  std::ranges::reverse(order);
  return order;
}

}  // namespace spbench::order
