#include "linear_form.hpp"

#include <cmath>

namespace dynasweep::equations {
namespace {

/// What lies deeper counts as one term, which bounds the work for each node.
constexpr int deepest = 6;

LinearForm form_of(const Graph& graph, NodeId id, int depth) {
  const GraphNode node = graph[id];
  if (node.op == Op::number) return {.offset = node.number};
  const LinearForm whole{.weights = {{id, 1}}};
  const bool is_arithmetic = node.op == Op::negate || (node.op >= Op::add && node.op <= Op::divide);
  if (depth == deepest || !is_arithmetic) return whole;
  const LinearForm a = form_of(graph, node.a, depth + 1);
  if (node.op == Op::negate) return LinearForm().plus(-1, a);
  const LinearForm b = form_of(graph, node.b, depth + 1);
  if (node.op == Op::add) return a.plus(1, b);
  if (node.op == Op::subtract) return a.plus(-1, b);
  if (b.weights.empty()) return LinearForm().plus(node.op == Op::divide ? 1 / b.offset : b.offset, a);
  return node.op == Op::multiply && a.weights.empty() ? LinearForm().plus(a.offset, b) : whole;
}

double sum_or_zero(double a, double b) {
  constexpr double rounding = 1e-15;
  return std::abs(a + b) <= rounding * std::abs(a) ? 0 : a + b;
}

}  // namespace

LinearForm LinearForm::of(const Graph& graph, NodeId id) { return form_of(graph, id, 0); }

LinearForm LinearForm::plus(double factor, const LinearForm& other) const {
  LinearForm sum{weights, sum_or_zero(offset, factor * other.offset)};
  for (const auto& [id, weight] : other.weights)
    sum.weights[id] = sum_or_zero(sum.weights[id], factor * weight);
  std::erase_if(sum.weights, [](const auto& term) { return term.second == 0; });
  return sum;
}

std::optional<double> LinearForm::multiple_of(const LinearForm& other) const {
  if (weights.empty() || weights.size() != other.weights.size() ||
      weights.begin()->first != other.weights.begin()->first) {
    return std::nullopt;
  }
  const double factor = weights.begin()->second / other.weights.begin()->second;
  const LinearForm rest = plus(-factor, other);
  return rest.weights.empty() && rest.offset == 0 ? std::optional(factor) : std::nullopt;
}

NodeId LinearForm::build(Graph& graph) const {
  NodeId sum = graph.number(offset);
  for (const auto& [id, weight] : weights) sum = graph.add(sum, graph.multiply(graph.number(weight), id));
  return sum;
}

}  // namespace dynasweep::equations
