#include "derivatives.hpp"

#include <algorithm>
#include <numbers>

namespace dynasweep::equations {
namespace {

/// The derivative of a function of one operand. Nothing for those that are flat between their jumps.
std::optional<NodeId> slope_of(Graph& g, NodeId id) {
  const GraphNode node = g[id];
  const NodeId x = node.a;
  const NodeId one = g.number(1);
  const auto square = [&](NodeId value) { return g.multiply(value, value); };
  const auto inverse_root = [&](NodeId value) { return g.reciprocal(g.make(Op::sqrt, value)); };
  const auto over = [&](double numerator, NodeId value) {
    return g.multiply(g.number(numerator), g.reciprocal(value));
  };
  // clang-format off
  switch (node.op) {
    case Op::reciprocal: return g.negate(square(id));
    case Op::sin: return g.make(Op::cos, x);
    case Op::cos: return g.negate(g.make(Op::sin, x));
    case Op::tan: return g.add(one, square(id));
    case Op::asin: return inverse_root(g.subtract(one, square(x)));
    case Op::acos: return g.negate(inverse_root(g.subtract(one, square(x))));
    case Op::atan: return g.reciprocal(g.add(one, square(x)));
    case Op::sinh: return g.make(Op::cosh, x);
    case Op::cosh: return g.make(Op::sinh, x);
    case Op::tanh: return g.subtract(one, square(id));
    case Op::asinh: return inverse_root(g.add(square(x), one));
    case Op::acosh: return inverse_root(g.subtract(square(x), one));
    case Op::atanh: return g.reciprocal(g.subtract(one, square(x)));
    case Op::exp: return id;
    case Op::log: return g.reciprocal(x);
    case Op::log2: return over(std::numbers::log2e, x);
    case Op::log10: return over(std::numbers::log10e, x);
    case Op::sqrt: return over(0.5, id);
    case Op::cbrt: return over(1.0 / 3, square(id));
    case Op::erf: return g.multiply(g.number(2 * std::numbers::inv_sqrtpi), g.make(Op::exp, g.negate(square(x))));
    case Op::abs: return g.make(Op::sign, x);
    default: return std::nullopt;
  }
  // clang-format on
}

/// The partial derivative of a function of two operands.
NodeId partial_of(Graph& g, NodeId id, bool by_second) {
  const GraphNode node = g[id];
  const NodeId a = node.a;
  const NodeId b = node.b;
  if (node.op == Op::multiply) return by_second ? a : b;
  if (node.op == Op::power) {
    return by_second ? g.multiply(id, g.make(Op::log, a))
                     : g.multiply(b, g.make(Op::power, a, g.subtract(b, g.number(1))));
  }
  if (node.op == Op::atan2) {
    const NodeId square_a = g.multiply(a, a);
    const NodeId radius_squared = g.add(square_a, g.multiply(b, b));
    return g.make(Op::divide, by_second ? g.negate(a) : b, radius_squared);
  }
  const NodeId takes_first = g.make(Op::heaviside, node.op == Op::max ? g.subtract(a, b) : g.subtract(b, a));
  return by_second ? g.subtract(g.number(1), takes_first) : takes_first;
}

/// Forward differentiation along one direction. A derivative stays a list of terms for as long as it only
/// feeds a sum, so that the whole sum becomes one chain of fused multiply-adds.
class Differentiation {
 public:
  /// `seeds` holds the derivative of each variable, if that is not zero.
  Differentiation(Graph& graph, std::span<const NodeId> roots, std::span<const std::optional<NodeId>> seeds)
      : graph_(graph), uses_(graph.count_uses(roots)), terms_(uses_.size()) {
    for (NodeId id = 0; id < uses_.size(); ++id) {
      const GraphNode node = graph[id];
      if (uses_[id] == 0 || node.is_constant()) continue;
      if (node.op == Op::variable && seeds[node.a]) terms_[id] = {*seeds[node.a]};
      if (operand_count(node.op) > 0 && !(terms_[node.a].empty() && terms_[node.b].empty()))
        differentiate(id);
    }
  }

  /// Nothing if it is zero.
  std::optional<NodeId> of(NodeId id) {
    NodeIds& terms = terms_[id];
    if (terms.empty()) return std::nullopt;
    // A term that is no product can start the chain for free.
    std::stable_partition(terms.begin(), terms.end(), [&](NodeId term) {
      const GraphNode node = graph_[term];
      return (node.op == Op::negate ? graph_[node.a] : node).op != Op::multiply;
    });
    NodeId sum = terms.front();
    for (const NodeId term : std::span(terms).subspan(1)) sum = graph_.add(sum, term);
    terms = {sum};
    return sum;
  }

 private:
  void add_terms(NodeId id, NodeId operand, bool negated) {
    constexpr std::size_t longest_chain = 16;
    if (uses_[operand] > 1 || terms_[operand].size() > longest_chain) of(operand);
    for (const NodeId term : terms_[operand]) terms_[id].push_back(negated ? graph_.negate(term) : term);
  }

  void differentiate(NodeId id) {
    const GraphNode node = graph_[id];
    if (node.op == Op::negate) return add_terms(id, node.a, true);
    if (node.op == Op::add || node.op == Op::subtract) {
      add_terms(id, node.a, false);
      return add_terms(id, node.b, node.op == Op::subtract);
    }
    const std::optional<NodeId> da = of(node.a);
    const std::optional<NodeId> db = of(node.b);
    NodeIds& terms = terms_[id];
    if (operand_count(node.op) == 1) {
      if (const std::optional<NodeId> slope = slope_of(graph_, id)) terms = {graph_.multiply(*slope, *da)};
    } else if (node.op == Op::multiply && node.a == node.b) {
      terms = {graph_.multiply(graph_.number(2), graph_.multiply(node.a, *da))};
    } else {
      if (da) terms.push_back(graph_.multiply(partial_of(graph_, id, false), *da));
      if (db) terms.push_back(graph_.multiply(partial_of(graph_, id, true), *db));
    }
  }

  Graph& graph_;
  std::vector<std::uint32_t> uses_;
  std::vector<NodeIds> terms_;
};

Differentiation by_variable(Graph& graph, std::span<const NodeId> roots, std::size_t variable,
                            std::size_t dimension) {
  std::vector<std::optional<NodeId>> seeds(dimension);
  seeds[variable] = graph.number(1);
  return {graph, roots, seeds};
}

}  // namespace

NodeIds directional_derivative(Graph& graph, std::span<const NodeId> slopes) {
  std::vector<std::optional<NodeId>> seeds;
  for (std::size_t i = 0; i < slopes.size(); ++i) seeds.emplace_back(graph.input(Op::tangent, i));
  Differentiation derivative(graph, slopes, seeds);
  NodeIds result;
  const NodeId zero = graph.number(0);
  for (const NodeId slope : slopes) result.push_back(derivative.of(slope).value_or(zero));
  return result;
}

std::optional<NodeIds> jacobian_product(Graph& graph, std::span<const NodeId> slopes,
                                        std::size_t most_nodes) {
  const std::size_t start = graph.size();
  NodeIds rows(slopes.size(), graph.number(0));
  for (std::size_t column = 0; column < slopes.size(); ++column) {
    Differentiation derivative = by_variable(graph, slopes, column, slopes.size());
    const NodeId component = graph.input(Op::tangent, column);
    for (std::size_t row = 0; row < slopes.size(); ++row) {
      if (const std::optional<NodeId> entry = derivative.of(slopes[row])) {
        rows[row] = graph.add(rows[row], graph.multiply(*entry, component));
      }
    }
    if (graph.size() - start > most_nodes) return std::nullopt;
  }
  return rows;
}

NodeId jacobian_trace(Graph& graph, std::span<const NodeId> slopes) {
  NodeId trace = graph.number(0);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    if (const auto entry = by_variable(graph, slopes.subspan(i, 1), i, slopes.size()).of(slopes[i])) {
      trace = graph.add(trace, *entry);
    }
  }
  return trace;
}

}  // namespace dynasweep::equations
