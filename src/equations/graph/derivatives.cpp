#include "derivatives.hpp"

#include <algorithm>
#include <array>
#include <limits>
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

bool can_overflow(Op op) {
  constexpr std::array unbounded{Op::exp, Op::cosh, Op::sinh, Op::power, Op::log, Op::reciprocal};
  return std::ranges::count(unbounded, op) > 0;
}

/// Forward differentiation along one direction. A derivative stays a list of terms for as long as it only
/// feeds a sum, so that the whole sum becomes one chain of fused multiply-adds.
class Differentiation {
 public:
  Differentiation(Graph& graph, std::span<const NodeId> roots, const Direction& direction, Guards guards)
      : graph_(graph),
        is_guarded_(guards == Guards::all),
        uses_(graph.count_uses(roots)),
        terms_(uses_.size()),
        may_be_infinite_(uses_.size()) {
    for (NodeId id = 0; id < uses_.size(); ++id) {
      const GraphNode node = graph[id];
      if (uses_[id] == 0 || node.is_constant()) continue;
      if (node.op == Op::variable && direction[node.a]) terms_[id] = {*direction[node.a]};
      if (node.op == Op::time && direction.back()) terms_[id] = {*direction.back()};
      if (operand_count(node.op) == 0) continue;
      may_be_infinite_[id] =
          (is_guarded_ && can_overflow(node.op)) || may_be_infinite_[node.a] || may_be_infinite_[node.b];
      if (!terms_[node.a].empty() || !terms_[node.b].empty()) differentiate(id);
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

  bool is_lone_reciprocal(NodeId id) const {
    return graph_[id].op == Op::reciprocal && uses_[id] == 1 && !terms_[id].empty() &&
           !may_be_infinite_[graph_[id].a];
  }

  /// (a / b)' = (a' - (a / b) b') / b takes half the products of the general rules.
  void differentiate_quotient(NodeId id, NodeId numerator, NodeId reciprocal) {
    add_terms(id, numerator, false);
    terms_[id].push_back(graph_.negate(graph_.multiply(id, of(graph_[reciprocal].a).value())));
    terms_[id] = {graph_.multiply(reciprocal, of(id).value())};
  }

  void differentiate(NodeId id) {
    const GraphNode node = graph_[id];
    if (node.op == Op::negate) return add_terms(id, node.a, true);
    if (node.op == Op::add || node.op == Op::subtract) {
      add_terms(id, node.a, false);
      return add_terms(id, node.b, node.op == Op::subtract);
    }
    if (node.op == Op::multiply && is_lone_reciprocal(node.b))
      return differentiate_quotient(id, node.a, node.b);
    if (node.op == Op::multiply && is_lone_reciprocal(node.a))
      return differentiate_quotient(id, node.b, node.a);
    const std::optional<NodeId> da = of(node.a);
    NodeIds& terms = terms_[id];
    if (node.op == Op::keep_if) {
      if (da) terms = {graph_.make(Op::keep_if, *da, node.b)};
      return;
    }
    const std::optional<NodeId> db = of(node.b);
    if (node.op == Op::reciprocal) {
      // In this order nothing underflows before the result does.
      terms = {graph_.negate(graph_.multiply(id, graph_.multiply(id, *da)))};
    } else if (operand_count(node.op) == 1) {
      if (const std::optional<NodeId> slope = slope_of(graph_, id)) terms = {graph_.multiply(*slope, *da)};
    } else if (node.op == Op::multiply && node.a == node.b) {
      terms = {graph_.multiply(graph_.number(2), graph_.multiply(node.a, *da))};
    } else if (node.op == Op::power && !db && !is_guarded_) {
      // This spares a second power, and is NaN where the base is 0.
      terms = {graph_.multiply(node.b, graph_.multiply(graph_.make(Op::divide, id, node.a), *da))};
    } else {
      if (da) terms.push_back(graph_.multiply(partial_of(graph_, id, false), *da));
      if (db) terms.push_back(graph_.multiply(partial_of(graph_, id, true), *db));
    }
    // The chain rule gives 0 times infinity for a norm at zero, and for a sigmoid whose exponential has
    // overflowed. Wherever the whole derivative has a finite limit, such a term adds nothing to it.
    if ((is_guarded_ && has_steep_edge(node.op)) ||
        (operand_count(node.op) == 1 && may_be_infinite_[node.a])) {
      for (NodeId& term : terms) term = graph_.finite_or_zero(term);
    }
  }

  Graph& graph_;
  bool is_guarded_;
  std::vector<std::uint32_t> uses_;
  std::vector<NodeIds> terms_;
  std::vector<bool> may_be_infinite_;
};

}  // namespace

bool has_steep_edge(Op op) {
  constexpr std::array steep{Op::sqrt, Op::cbrt, Op::power, Op::asin, Op::acos, Op::acosh, Op::atan2};
  return std::ranges::count(steep, op) > 0;
}

Direction along_axis(Graph& graph, std::size_t axis, std::size_t dimension) {
  Direction direction(dimension + 1);
  direction[axis] = graph.number(1);
  return direction;
}

Direction along_tangent(Graph& graph, std::size_t dimension) {
  Direction direction(dimension + 1);
  for (std::size_t i = 0; i < dimension; ++i) direction[i] = graph.input(Op::tangent, i);
  return direction;
}

std::optional<NodeId> partial_derivative(Graph& graph, NodeId id, std::size_t operand) {
  return operand_count(graph[id].op) == 1 ? slope_of(graph, id) : partial_of(graph, id, operand == 1);
}

NodeIds differentiate(Graph& graph, std::span<const NodeId> roots, const Direction& direction,
                      Guards guards) {
  Differentiation derivative(graph, roots, direction, guards);
  const NodeId zero = graph.number(0);
  NodeIds result;
  for (const NodeId root : roots) result.push_back(derivative.of(root).value_or(zero));
  return result;
}

std::optional<SparseMatrix> jacobian_of(Graph& graph, std::span<const NodeId> slopes, std::size_t most_nodes,
                                        Guards guards) {
  const std::size_t start = graph.size();
  SparseMatrix matrix;
  for (std::uint32_t column = 0; column <= slopes.size(); ++column) {
    const NodeIds entries = differentiate(graph, slopes, along_axis(graph, column, slopes.size()), guards);
    for (std::uint32_t row = 0; row < slopes.size(); ++row) {
      if (graph.is(entries[row], 0)) continue;
      matrix.places.push_back({row, column});
      matrix.entries.push_back(entries[row]);
    }
    if (graph.size() - start > most_nodes) return std::nullopt;
  }
  return matrix;
}

NodeIds times_tangent(Graph& graph, const SparseMatrix& jacobian, std::size_t dimension) {
  NodeIds rows(dimension, graph.number(0));
  for (std::size_t k = 0; k < jacobian.places.size(); ++k) {
    const auto [row, column] = jacobian.places[k];
    if (column == dimension) continue;
    rows[row] = graph.add(rows[row], graph.multiply(jacobian.entries[k], graph.input(Op::tangent, column)));
  }
  return rows;
}

NodeId jacobian_trace(Graph& graph, std::span<const NodeId> slopes) {
  NodeId trace = graph.number(0);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const Direction axis = along_axis(graph, i, slopes.size());
    trace = graph.add(trace, differentiate(graph, slopes.subspan(i, 1), axis).front());
  }
  return trace;
}

NodeIds rounding_bounds(Graph& graph, std::span<const NodeId> roots) {
  const NodeId zero = graph.number(0);
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const auto size = [&](NodeId id) { return graph.make(Op::abs, id); };
  const auto passed_on = [&](NodeId partial, NodeId bound) {
    return bound == zero ? zero : graph.finite_or_zero(graph.multiply(size(partial), bound));
  };
  return rewrite(graph, roots, [&](NodeId id, NodeId a, NodeId b) {
    const GraphNode node = graph[id];
    // A constant's error is the same in every evaluation, so it makes no noise.
    if (node.is_constant()) return zero;
    if (operand_count(node.op) == 0) return size(id);
    if (node.op == Op::negate) return a;
    if (node.op == Op::keep_if) return graph.make(Op::keep_if, a, node.b);
    NodeId inherited = zero;
    if (node.op == Op::add || node.op == Op::subtract) {
      inherited = graph.add(a, b);
    } else if (operand_count(node.op) == 2) {
      inherited = passed_on(partial_of(graph, id, false), a);
      inherited = graph.add(inherited, passed_on(partial_of(graph, id, true), b));
      // A power is computed through its logarithm.
      if (node.op == Op::power)
        inherited = graph.add(inherited, passed_on(graph.make(Op::log, size(id)), size(id)));
    } else if (node.op == Op::sqrt && a != zero) {
      // Where the operand is all rounding, the error is the root of that.
      const NodeId of_noise = graph.make(Op::sqrt, graph.multiply(graph.number(epsilon), a));
      inherited = passed_on(graph.reciprocal(graph.add(graph.add(id, id), of_noise)), a);
    } else if (const std::optional<NodeId> slope = slope_of(graph, id)) {
      inherited = passed_on(*slope, a);
    }
    return graph.add(inherited, size(id));
  });
}

}  // namespace dynasweep::equations
