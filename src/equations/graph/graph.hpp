#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "operation.hpp"

namespace dynasweep::equations {

/// A node's operands have smaller ids than the node.
using NodeId = std::uint32_t;
using NodeIds = std::vector<NodeId>;

/// How often a value changes: never, with each orbit, with each state, or with each tangent vector.
enum class Varies : std::uint8_t { never, with_parameters, with_state, with_tangent };

struct GraphNode {
  Op op = Op::number;
  Varies varies = Varies::never;
  /// The operands. A parameter, variable or tangent has its index in `a`.
  NodeId a = 0;
  NodeId b = 0;
  double number = 0;

  bool is_constant() const { return varies <= Varies::with_parameters; }
  bool operator==(const GraphNode& other) const;
};

/// Expressions in which equal subexpressions are one node.
class Graph {
 public:
  GraphNode operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

  NodeId number(double value);
  NodeId input(Op op, std::size_t index = 0);
  /// The operation exactly as given.
  NodeId verbatim(Op op, NodeId a, NodeId b = 0);
  /// The same value up to rounding, in the form that is cheapest to evaluate.
  NodeId make(Op op, NodeId a, NodeId b = 0);

  NodeId add(NodeId a, NodeId b) { return make(Op::add, a, b); }
  NodeId subtract(NodeId a, NodeId b) { return make(Op::subtract, a, b); }
  NodeId multiply(NodeId a, NodeId b) { return make(Op::multiply, a, b); }
  NodeId negate(NodeId a) { return make(Op::negate, a); }
  NodeId reciprocal(NodeId a) { return make(Op::reciprocal, a); }

  /// `a` where the condition is positive and `b` elsewhere, whatever the other one holds. It is no switch, so
  /// the condition must be constant or the two must meet smoothly.
  NodeId choose(NodeId condition, NodeId a, NodeId b);
  /// The value, or 0 where it is infinite or NaN.
  NodeId finite_or_zero(NodeId value);

  bool is(NodeId id, double value) const { return nodes_[id].op == Op::number && nodes_[id].number == value; }
  /// For each node up to the last root, how many of the roots and the nodes below them use it.
  std::vector<std::uint32_t> count_uses(std::span<const NodeId> roots) const;

 private:
  struct Hash {
    std::size_t operator()(const GraphNode& node) const;
  };

  NodeId intern(const GraphNode& node);
  NodeId make_sum(NodeId a, NodeId b, bool subtracts);
  NodeId make_product(NodeId a, NodeId b);
  NodeId make_power(NodeId base, NodeId exponent);

  std::vector<GraphNode> nodes_;
  std::unordered_map<GraphNode, NodeId, Hash> ids_;
};

/// Rebuilds the roots from the leaves up. `rule(id, a, b)` gives the replacement of a node whose operands
/// have become `a` and `b`; a leaf gets its own id for both.
template <class Rule>
NodeIds rewrite(const Graph& graph, std::span<const NodeId> roots, Rule&& rule) {
  const std::vector<std::uint32_t> uses = graph.count_uses(roots);
  NodeIds replaced(uses.size());
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) continue;
    const GraphNode node = graph[id];
    replaced[id] =
        operand_count(node.op) == 0 ? rule(id, id, id) : rule(id, replaced[node.a], replaced[node.b]);
  }
  NodeIds result;
  for (const NodeId root : roots) result.push_back(replaced[root]);
  return result;
}

/// For each node of the graph, whether it or a node below it passes the test.
template <class Test>
std::vector<bool> containing(const Graph& graph, Test&& test) {
  std::vector<bool> found(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const GraphNode node = graph[id];
    found[id] = test(node) || (operand_count(node.op) > 0 && (found[node.a] || found[node.b]));
  }
  return found;
}

/// Copies the roots into another graph, in the form that is cheapest to evaluate.
NodeIds simplify(const Graph& from, std::span<const NodeId> roots, Graph& to);

/// Some of a graph's expressions, for evaluation one number at a time.
class ScalarProgram {
 public:
  ScalarProgram() = default;
  ScalarProgram(const Graph& graph, std::span<const NodeId> roots);

  void evaluate(std::span<const double> parameters, double time, std::span<const double> state,
                std::span<double> results) const;
  std::size_t result_count() const { return roots_.size(); }

 private:
  std::vector<GraphNode> steps_;
  NodeIds roots_;
};

}  // namespace dynasweep::equations
