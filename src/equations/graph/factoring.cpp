#include "factoring.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace dynasweep::equations {
namespace {

struct Term {
  NodeId coefficient;
  /// Sorted, and none of them constant.
  NodeIds factors;
};
using Terms = std::vector<Term>;

class Factorer {
 public:
  Factorer(Graph& graph, std::span<const NodeId> roots, Factoring factoring)
      : graph_(graph), factoring_(factoring), uses_(graph.count_uses(roots)), terms_(uses_.size()) {
    for (NodeId id = 0; id < uses_.size(); ++id) {
      if (uses_[id] > 0) terms_[id] = split(id);
    }
  }

  NodeId whole(NodeId id) {
    const auto [entry, is_new] = wholes_.try_emplace(id);
    if (is_new) entry->second = sum_of(terms_[id]);
    return entry->second;
  }

 private:
  Term lone(NodeId id) { return graph_[id].is_constant() ? Term{id, {}} : Term{graph_.number(1), {id}}; }

  /// A sum stays whole as a factor, and so does a product of very many.
  Term as_factor(NodeId id) {
    constexpr std::size_t most_factors = 12;
    const Terms& terms = terms_[id];
    return terms.size() == 1 && terms[0].factors.size() <= most_factors ? terms[0] : lone(whole(id));
  }

  /// A sum that others use too stays whole.
  void append(Terms& terms, NodeId id, bool negated) {
    constexpr std::size_t most_terms = 64;
    const bool opens = uses_[id] == 1 && terms_[id].size() <= most_terms;
    for (Term term : opens ? terms_[id] : Terms{as_factor(id)}) {
      if (negated) term.coefficient = graph_.negate(term.coefficient);
      terms.push_back(std::move(term));
    }
  }

  Terms split(NodeId id) {
    const GraphNode node = graph_[id];
    if (node.is_constant() || operand_count(node.op) == 0) return {lone(id)};
    Terms terms;
    if (node.op == Op::negate || node.op == Op::add || node.op == Op::subtract) {
      append(terms, node.a, node.op == Op::negate);
      if (node.op != Op::negate) append(terms, node.b, node.op == Op::subtract);
      return terms;
    }
    if (node.op != Op::multiply) {
      const NodeId first = whole(node.a);
      return {lone(graph_.verbatim(node.op, first, whole(node.b)))};
    }
    Term product = as_factor(node.a);
    const Term other = as_factor(node.b);
    product.coefficient = graph_.multiply(product.coefficient, other.coefficient);
    product.factors.insert(product.factors.end(), other.factors.begin(), other.factors.end());
    std::ranges::sort(product.factors);
    return {product};
  }

  /// Squares are cheaper than other products, and a division is cheapest on the whole numerator.
  NodeId product_of(const NodeIds& factors) {
    NodeId product = graph_.number(1);
    for (const bool divides : {false, true}) {
      for (auto run = factors.begin(); run != factors.end();) {
        const auto stop = std::upper_bound(run, factors.end(), *run);
        if ((graph_[*run].op == Op::reciprocal) == divides) {
          const NodeId exponent = graph_.number(static_cast<double>(stop - run));
          product = graph_.multiply(product, graph_.make(Op::power, *run, exponent));
        }
        run = stop;
      }
    }
    return product;
  }

  /// The factor that the most products have, if two do.
  static std::optional<NodeId> commonest_factor(const Terms& terms) {
    std::map<NodeId, std::size_t> counts;
    for (const Term& term : terms) {
      for (std::size_t k = 0; term.factors.size() > 1 && k < term.factors.size(); ++k)
        counts[term.factors[k]] += k == 0 || term.factors[k] != term.factors[k - 1] ? 1 : 0;
    }
    const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    return most != counts.end() && most->second > 1 ? std::optional(most->first) : std::nullopt;
  }

  NodeId sum_of(Terms terms) {
    NodeId sum = graph_.number(0);
    while (factoring_ == Factoring::variables) {
      const std::optional<NodeId> common = commonest_factor(terms);
      if (!common) break;
      Terms inner, rest;
      for (Term& term : terms) {
        const auto found = std::ranges::find(term.factors, *common);
        const bool has_it = found != term.factors.end();
        if (has_it) term.factors.erase(found);
        (has_it ? inner : rest).push_back(std::move(term));
      }
      sum = graph_.add(sum, graph_.multiply(*common, sum_of(std::move(inner))));
      terms = std::move(rest);
    }
    // A term without a coefficient can start the chain of multiply-adds for free.
    std::stable_partition(terms.begin(), terms.end(), [&](const Term& term) {
      return term.factors.empty() || graph_.is(term.coefficient, 1) || graph_.is(term.coefficient, -1);
    });
    for (const Term& term : terms)
      sum = graph_.add(sum, graph_.multiply(term.coefficient, product_of(term.factors)));
    return sum;
  }

  Graph& graph_;
  Factoring factoring_;
  std::vector<std::uint32_t> uses_;
  std::vector<Terms> terms_;
  std::map<NodeId, NodeId> wholes_;
};

}  // namespace

NodeIds factored(Graph& graph, std::span<const NodeId> roots, Factoring factoring) {
  Factorer factorer(graph, roots, factoring);
  NodeIds results;
  for (const NodeId root : roots) results.push_back(factorer.whole(root));
  return results;
}

}  // namespace dynasweep::equations
