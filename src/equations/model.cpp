#include "model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include <fmt/format.h>

#include "text/syntax.hpp"

namespace dynasweep::equations {
namespace {

class Speller {
 public:
  explicit Speller(const Model& model) : model_(model) {}

  void add(NodeId id, std::size_t depth) {
    const GraphNode node = model_.graph[id];
    if (node.op == Op::number) return tokens_.push_back({.number = node.number});
    if (node.op == Op::time) return add_name("t");
    if (node.op == Op::variable) return add_name(model_.info.variables[node.a]);
    if (node.op == Op::parameter)
      return add_name(model_.hoist ? fmt::format("constants[{}]", node.a)
                                   : model_.info.parameters[node.a].name);
    if (depth == 0) return add_name("...");
    add_operand(node.a, depth - 1);
    if (operand_count(node.op) == 2) add_operand(node.b, depth - 1);
    tokens_.push_back({.op = node.op});
  }

  const Postfix& tokens() const { return tokens_; }

 private:
  void add_name(std::string name) {
    tokens_.push_back({.op = Op::variable, .name = names_.emplace_back(std::move(name))});
  }

  void add_operand(NodeId id, std::size_t depth) {
    const auto term = std::ranges::find(model_.terms, id, &Model::Term::node);
    if (term == model_.terms.end() || operand_count(model_.graph[id].op) == 0) return add(id, depth);
    add_name(term->name);
  }

  const Model& model_;
  Postfix tokens_;
  /// The tokens look into these.
  std::deque<std::string> names_;
};

bool has_singularities(const GraphNode& node, const Graph& graph) {
  constexpr std::array singular{Op::divide, Op::sqrt, Op::log,  Op::log2,  Op::log10,
                                Op::tan,    Op::asin, Op::acos, Op::acosh, Op::atanh};
  if (node.op != Op::power) return std::ranges::count(singular, node.op) > 0;
  const GraphNode exponent = graph[node.b];
  return exponent.op != Op::number || exponent.number != std::floor(exponent.number);
}

}  // namespace

std::string spell(const Model& model, NodeId id, std::size_t depth) {
  Speller speller(model);
  speller.add(id, depth);
  return spell(speller.tokens());
}

std::string singular_term(const Model& model, std::size_t variable, std::span<const double> parameters,
                          std::span<const double> from, std::span<const double> move) {
  constexpr std::size_t shown_depth = 4;
  // The move is that of the last step, which has shrunk far below the distance to the singularity.
  constexpr double farthest_move = 1e12;
  const std::vector<std::uint32_t> uses =
      model.graph.count_uses(std::span(model.slopes).subspan(variable, 1));
  NodeIds nodes;
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] > 0) nodes.push_back(id);
  }
  const ScalarProgram program(model.graph, nodes);
  const Numbers constants = model.graph_parameters(parameters);
  const auto values_at = [&](double distance) {
    Numbers place(from.begin(), from.end()), values(nodes.size());
    for (std::size_t i = 0; distance > 0 && i < place.size(); ++i) place[i] += distance * move[i];
    program.evaluate(constants, place.back(), place, values);
    return values;
  };

  const Numbers here = values_at(0);
  if (!std::isfinite(here.back())) {
    // Follows the fault down, past the overflows that a sigmoid absorbs, to where it arises.
    const auto is_faulty = [&](NodeId id) {
      return !std::isfinite(
          here[static_cast<std::size_t>(std::ranges::lower_bound(nodes, id) - nodes.begin())]);
    };
    NodeId id = nodes.back();
    for (GraphNode node = model.graph[id];
         operand_count(node.op) > 0 && (is_faulty(node.a) || is_faulty(node.b)); node = model.graph[id]) {
      id = is_faulty(node.a) ? node.a : node.b;
    }
    return spell(model, id, shown_depth);
  }
  for (double distance = 1; distance <= farthest_move; distance *= 2) {
    const Numbers there = values_at(distance);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const bool is_steady = std::abs(there[k] - here[k]) <= 0.5 * std::abs(here[k]);
      if (!is_steady && has_singularities(model.graph[nodes[k]], model.graph))
        return spell(model, nodes[k], shown_depth);
    }
  }
  return "";
}

}  // namespace dynasweep::equations
