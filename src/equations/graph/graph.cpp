#include "graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include "dynasweep/equations/expression.hpp"
#include "limits.hpp"

namespace dynasweep::equations {

// By bits, so that a NaN equals itself.
bool GraphNode::operator==(const GraphNode& other) const {
  return op == other.op && a == other.a && b == other.b &&
         std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(other.number);
}

std::size_t Graph::Hash::operator()(const GraphNode& node) const {
  const std::array<std::uint64_t, 4> fields{static_cast<std::uint64_t>(node.op), node.a, node.b,
                                            std::bit_cast<std::uint64_t>(node.number)};
  return boost::hash_range(fields.begin(), fields.end());
}

NodeId Graph::intern(const GraphNode& node) {
  const auto [entry, is_new] = ids_.try_emplace(node, size());
  if (is_new) nodes_.push_back(node);
  if (nodes_.size() > limit::operations) {
    throw FormulaError("", std::nullopt,
                       fmt::format("the equations and their derivatives pass the limit of {} operations",
                                   limit::operations));
  }
  return entry->second;
}

NodeId Graph::number(double value) { return intern({.number = value}); }

NodeId Graph::input(Op op, std::size_t index) {
  const Varies varies = op == Op::parameter ? Varies::with_parameters
                        : op == Op::tangent ? Varies::with_tangent
                                            : Varies::with_state;
  return intern({.op = op, .varies = varies, .a = static_cast<NodeId>(index)});
}

NodeId Graph::verbatim(Op op, NodeId a, NodeId b) {
  if (operand_count(op) == 1) b = a;
  return intern({.op = op, .varies = std::max(nodes_[a].varies, nodes_[b].varies), .a = a, .b = b});
}

NodeId Graph::make(Op op, NodeId a, NodeId b) {
  if (operand_count(op) == 1) b = a;
  const GraphNode left = nodes_[a];
  const GraphNode right = nodes_[b];
  if (left.op == Op::number && right.op == Op::number) return number(apply(op, left.number, right.number));
  switch (op) {
    case Op::negate:
      return left.op == Op::negate ? left.a : verbatim(op, a);
    case Op::reciprocal:
      return left.op == Op::negate ? negate(reciprocal(left.a)) : verbatim(op, a);
    case Op::add:
    case Op::subtract:
      return make_sum(a, b, op == Op::subtract);
    case Op::multiply:
      return make_product(a, b);
    case Op::divide:
      // All quotients with one denominator, and their derivatives, then share one division.
      return left.is_constant() && right.is_constant() ? verbatim(op, a, b) : multiply(a, reciprocal(b));
    case Op::power:
      return make_power(a, b);
    case Op::keep_if:
      return is(a, 0) ? a : verbatim(op, a, b);
    default:
      return verbatim(op, a, b);
  }
}

NodeId Graph::choose(NodeId condition, NodeId a, NodeId b) {
  const NodeId one = number(1);
  const NodeId otherwise = subtract(one, make(Op::keep_if, one, condition));
  const NodeId first = make(Op::keep_if, a, condition);
  return add(first, make(Op::keep_if, b, otherwise));
}

NodeId Graph::finite_or_zero(NodeId value) {
  const NodeId zero_or_nan = verbatim(Op::multiply, number(0), value);
  return make(Op::keep_if, value, verbatim(Op::add, number(1), zero_or_nan));
}

// Signs move outwards until a sum absorbs them.
NodeId Graph::make_sum(NodeId a, NodeId b, bool subtracts) {
  const GraphNode left = nodes_[a];
  const GraphNode right = nodes_[b];
  if (is(b, 0)) return a;
  if (is(a, 0)) return subtracts ? negate(b) : b;
  if (right.op == Op::negate) return make_sum(a, right.a, !subtracts);
  if (left.op == Op::negate && !left.is_constant())
    return subtracts ? negate(add(left.a, b)) : subtract(b, left.a);
  return subtracts ? verbatim(Op::subtract, a, b) : verbatim(Op::add, std::min(a, b), std::max(a, b));
}

// The factor that varies least comes first.
NodeId Graph::make_product(NodeId a, NodeId b) {
  if (std::pair(nodes_[b].varies, b) < std::pair(nodes_[a].varies, a)) std::swap(a, b);
  const GraphNode left = nodes_[a];
  const GraphNode right = nodes_[b];
  if (is(a, 1)) return b;
  if (is(a, -1)) return negate(b);
  if (left.op == Op::negate) return negate(multiply(left.a, b));
  if (right.op == Op::negate) return negate(multiply(a, right.a));
  if (left.is_constant() && !right.is_constant() && right.op == Op::multiply &&
      nodes_[right.a].is_constant()) {
    return multiply(multiply(a, right.a), right.b);
  }
  return verbatim(Op::multiply, a, b);
}

NodeId Graph::make_power(NodeId base, NodeId exponent) {
  constexpr double largest_by_products = 64;
  const double n = nodes_[exponent].number;
  const bool is_simple =
      nodes_[exponent].op == Op::number && std::abs(n) <= largest_by_products && 2 * n == std::floor(2 * n);
  if (!is_simple) return verbatim(Op::power, base, exponent);
  if (n < 0) return reciprocal(make_power(base, number(-n)));
  if (n == 0) return number(1);
  if (n == 0.5) return make(Op::sqrt, base);
  if (n == 1) return base;
  if (std::fmod(n, 2) != 0) return multiply(make_power(base, number(n - 1)), base);
  const NodeId root = make_power(base, number(n / 2));
  return multiply(root, root);
}

std::vector<std::uint32_t> Graph::count_uses(std::span<const NodeId> roots) const {
  std::vector<std::uint32_t> uses(roots.empty() ? 0 : *std::max_element(roots.begin(), roots.end()) + 1);
  for (const NodeId root : roots) ++uses[root];
  for (std::size_t id = uses.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    if (operand_count(nodes_[id].op) > 0) ++uses[nodes_[id].a];
    if (operand_count(nodes_[id].op) > 1) ++uses[nodes_[id].b];
  }
  return uses;
}

NodeIds simplify(const Graph& from, std::span<const NodeId> roots, Graph& to) {
  return rewrite(from, roots, [&](NodeId id, NodeId a, NodeId b) {
    const GraphNode node = from[id];
    if (node.op == Op::number) return to.number(node.number);
    return operand_count(node.op) == 0 ? to.input(node.op, node.a) : to.make(node.op, a, b);
  });
}

ScalarProgram::ScalarProgram(const Graph& graph, std::span<const NodeId> roots) {
  const std::vector<std::uint32_t> uses = graph.count_uses(roots);
  NodeIds step_of(uses.size());
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) continue;
    step_of[id] = static_cast<NodeId>(steps_.size());
    GraphNode& step = steps_.emplace_back(graph[id]);
    if (operand_count(step.op) == 0) continue;
    step.a = step_of[step.a];
    step.b = step_of[step.b];
  }
  for (const NodeId root : roots) roots_.push_back(step_of[root]);
}

void ScalarProgram::evaluate(std::span<const double> parameters, double time, std::span<const double> state,
                             std::span<double> results) const {
  thread_local std::vector<double> scratch;
  scratch.resize(std::max(scratch.size(), steps_.size()));
  double* const values = scratch.data();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const GraphNode& step = steps_[i];
    values[i] = step.op == Op::number      ? step.number
                : step.op == Op::parameter ? parameters[step.a]
                : step.op == Op::time      ? time
                : step.op == Op::variable  ? state[step.a]
                                           : apply(step.op, values[step.a], values[step.b]);
  }
  for (std::size_t i = 0; i < roots_.size(); ++i) results[i] = values[roots_[i]];
}

}  // namespace dynasweep::equations
