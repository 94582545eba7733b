// Reverse Cuthill-McKee. Each component is searched breadth first, neighbours of low degree first,
// from a vertex at its rim. That vertex is found as George and Liu do: search again from the last
// level for as long as that makes the search deeper.
#include "order/cuthill_mckee.hpp"

#include <utility>

namespace spbench::order {
namespace {

class CuthillMcKee {
 public:
  explicit CuthillMcKee(const Graph& graph) : graph_(graph), is_reached_(graph.size(), 0) {
    order_.reserve(graph.size());
  }

  Buffer<Index> run() {
    for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
      if (is_reached_[vertex] == 0) add_component(vertex);
    }
    return std::move(order_);
  }

 private:
  struct Search {
    Index depth = 0;
    Index last_level = 0;  ///< Where it starts in the order.
  };

  auto by_degree() const {
    return [this](Index vertex) { return std::pair(graph_.degree(vertex), vertex); };
  }

  void add_component(Index member) {
    const Index first = order_.size();
    Search search = search_from(member);
    for (Index depth = 0; search.depth > depth;) {
      depth = search.depth;
      const Index root =
          std::ranges::min(std::span(order_).subspan(search.last_level), {}, by_degree());
      for (const Index vertex : std::span(order_).subspan(first)) is_reached_[vertex] = 0;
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
      const Index known = order_.size();
      for (const Index neighbour : graph_.neighbours(order_[next])) reach(neighbour);
      std::ranges::sort(std::span(order_).subspan(known), {}, by_degree());
    }
    return search;
  }

  void reach(Index vertex) {
    if (is_reached_[vertex] != 0) return;
    is_reached_[vertex] = 1;
    order_.push_back(vertex);
  }

  const Graph& graph_;
  Buffer<std::uint8_t> is_reached_;
  Buffer<Index> order_;
};

}  // namespace

Buffer<Index> reverse_cuthill_mckee(const Graph& graph) {
  Buffer<Index> order = CuthillMcKee(graph).run();
  std::ranges::reverse(order);
  return order;
}

}  // namespace spbench::order
