// Each node has a power series, whose coefficients follow from lower ones (Jorba and Zou 2005). They are made
// only when they are asked for, and those that are known to be zero cost nothing.

#include "taylor_series.hpp"

#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "derivatives.hpp"

namespace dynasweep::equations {
namespace {

class Series {
 public:
  using Rule = std::function<NodeId(Series& self, std::size_t power)>;

  explicit Series(Rule rule) : rule_(std::move(rule)) {}

  NodeId operator[](std::size_t power) {
    if (known_.size() <= power) known_.resize(power + 1);
    if (!known_[power]) {
      const NodeId made = rule_(*this, power);
      known_[power] = made;
    }
    return *known_[power];
  }

 private:
  Rule rule_;
  std::vector<std::optional<NodeId>> known_;
};

class Expansion {
 public:
  Expansion(Graph& graph, std::span<const NodeId> slopes, std::span<const NodeId> tangent_slopes)
      : graph_(graph),
        slopes_(slopes),
        tangent_slopes_(tangent_slopes),
        zero_(graph.number(0)),
        scale_(graph.input(Op::scale)) {}

  /// The rule for the higher powers is chosen on first use, as a sine's and a cosine's refer to each other.
  Series& of(NodeId id) {
    Series*& series = of_node_[id];
    if (series != nullptr) return *series;
    series = &make([this, id, higher = static_cast<Series*>(nullptr)](Series&, std::size_t k) mutable {
      if (k == 0 || graph_[id].is_constant()) return k == 0 ? id : zero_;
      if (higher == nullptr) higher = &higher_powers(id);
      return (*higher)[k];
    });
    return *series;
  }

 private:
  Series& make(Series::Rule rule) { return all_.emplace_back(std::move(rule)); }
  NodeId count(std::size_t k) { return graph_.number(static_cast<double>(k)); }
  NodeId one_over(std::size_t k) { return graph_.number(1 / static_cast<double>(k)); }
  NodeId times(NodeId a, NodeId b) { return a == zero_ || b == zero_ ? zero_ : graph_.multiply(a, b); }

  /// The sum of a[j] b[k - j] for j from `first` to `last`. The terms with the newest coefficients come last,
  /// so that the others need not wait for them.
  NodeId convolution(Series& a, Series& b, std::size_t k, std::size_t first, std::size_t last) {
    NodeId sum = zero_;
    const auto add = [&](std::size_t j) {
      if (j >= first && j <= last) sum = graph_.add(sum, times(a[j], b[k - j]));
    };
    for (std::size_t newer = (k + 1) / 2; newer <= k; ++newer) {
      add(newer);
      if (2 * newer != k) add(k - newer);
    }
    return sum;
  }

  Series& product(Series& a, Series& b) {
    return make([this, &a, &b](Series&, std::size_t k) {
      if (&a != &b || k == 0) return convolution(a, b, k, 0, k);
      const NodeId half = convolution(a, a, k, 0, (k - 1) / 2);
      return graph_.add(graph_.add(half, half), k % 2 == 0 ? times(a[k / 2], a[k / 2]) : zero_);
    });
  }

  /// Dividing takes one convolution, where the reciprocal and a product with it would take two.
  Series& quotient(Series& numerator, NodeId reciprocal) {
    return make([this, &numerator, reciprocal](Series& self, std::size_t k) {
      const NodeId known = convolution(of(graph_[reciprocal].a), self, k, 1, k);
      return times(reciprocal, graph_.subtract(numerator[k], known));
    });
  }

  Series& multiple(Series& series, NodeId factor) {
    const GraphNode node = graph_[factor];
    if (node.is_constant())
      return make([this, &series, factor](Series&, std::size_t k) { return times(factor, series[k]); });
    if (node.op == Op::reciprocal) return quotient(series, factor);
    if (node.op == Op::multiply && graph_[node.a].is_constant() && graph_[node.b].op == Op::reciprocal)
      return multiple(quotient(series, node.b), node.a);
    return product(series, of(factor));
  }

  Series& rate(NodeId id) {
    return make([this, id](Series&, std::size_t k) { return times(count(k + 1), of(id)[k + 1]); });
  }

  /// By the chain rule.
  Series& function(NodeId id) {
    const GraphNode node = graph_[id];
    std::vector<Series*> rates;
    if (node.op == Op::power) {
      rates = {&multiple(rate(graph_.multiply(node.b, graph_.verbatim(Op::log, node.a))), id)};
    }
    for (std::size_t k = 0; node.op != Op::power && k < operand_count(node.op); ++k) {
      const NodeId operand = k == 0 ? node.a : node.b;
      if (graph_[operand].is_constant()) continue;
      if (const std::optional<NodeId> partial = partial_derivative(graph_, id, k))
        rates.push_back(&multiple(rate(operand), *partial));
    }
    return make([this, rates](Series&, std::size_t k) {
      NodeId sum = zero_;
      for (Series* const part : rates) sum = graph_.add(sum, (*part)[k - 1]);
      return times(one_over(k), sum);
    });
  }

  Series& solution(NodeId slope) {
    return make([this, slope](Series&, std::size_t k) {
      const NodeId factor = graph_.multiply(one_over(k), scale_), rate = of(slope)[k - 1];
      // In the factor, which all variables share, a sign costs nothing.
      const GraphNode node = graph_[rate];
      if (node.op != Op::negate || node.is_constant()) return times(factor, rate);
      return graph_.verbatim(Op::multiply, graph_.verbatim(Op::negate, factor), node.a);
    });
  }

  Series& higher_powers(NodeId id) {
    const GraphNode node = graph_[id];
    switch (node.op) {
      case Op::time:
        return make([this](Series&, std::size_t k) { return k == 1 ? scale_ : zero_; });
      case Op::variable:
        return solution(slopes_[node.a]);
      case Op::tangent:
        return solution(tangent_slopes_[node.a]);
      case Op::negate:
      case Op::add:
      case Op::subtract:
      case Op::keep_if:
        return make([this, node](Series&, std::size_t k) {
          return graph_.make(node.op, of(node.a)[k], node.op == Op::keep_if ? node.b : of(node.b)[k]);
        });
      case Op::reciprocal:
        return quotient(of(graph_.number(1)), id);
      case Op::multiply: {
        const bool by_first = graph_[node.a].is_constant() || graph_[node.a].op == Op::reciprocal;
        return by_first ? multiple(of(node.b), node.a) : multiple(of(node.a), node.b);
      }
      default:
        return function(id);
    }
  }

  Graph& graph_;
  std::span<const NodeId> slopes_, tangent_slopes_;
  NodeId zero_, scale_;
  std::deque<Series> all_;
  std::map<NodeId, Series*> of_node_;
};

void count_cost(const Graph& graph, TaylorSeries& series) {
  NodeIds roots = series.state;
  roots.insert(roots.end(), series.tangent.begin(), series.tangent.end());
  const std::vector<std::uint32_t> uses = graph.count_uses(roots);
  for (NodeId id = 0; id < uses.size(); ++id) {
    const GraphNode node = graph[id];
    if (uses[id] == 0 || node.is_constant() || node.op != Op::multiply) continue;
    ++series.cost;
    if (node.varies == Varies::with_tangent) ++series.cost_of_tangent;
  }
}

}  // namespace

std::optional<TaylorSeries> taylor_series(Graph& graph, std::span<const NodeId> slopes,
                                          std::span<const NodeId> tangent_slopes, std::size_t order,
                                          std::size_t tangent_order, std::size_t most_nodes) {
  const std::size_t start = graph.size();
  Expansion expansion(graph, slopes, tangent_slopes);
  TaylorSeries series;
  for (std::size_t k = 1; k <= order; ++k) {
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      series.state.push_back(expansion.of(graph.input(Op::variable, i))[k]);
      if (k <= tangent_order && !tangent_slopes.empty())
        series.tangent.push_back(expansion.of(graph.input(Op::tangent, i))[k]);
      if (graph.size() - start > most_nodes) return std::nullopt;
    }
  }
  count_cost(graph, series);
  return series;
}

}  // namespace dynasweep::equations
