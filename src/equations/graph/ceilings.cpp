#include "ceilings.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "structure.hpp"

namespace dynasweep::equations {
namespace {

/// The variable, if the node is a constant multiple of one.
std::optional<std::size_t> variable_in(const Graph& graph, NodeId id) {
  const GraphNode node = graph[id];
  if (node.op == Op::variable) return node.a;
  const bool is_product = node.op == Op::multiply, is_scaled = is_product || node.op == Op::divide;
  if (node.op == Op::negate || (is_scaled && graph[node.b].is_constant())) return variable_in(graph, node.a);
  return is_product && graph[node.a].is_constant() ? variable_in(graph, node.b) : std::nullopt;
}

/// A sum of a constant and a multiple of a variable, each with its sign.
struct Gap {
  NodeId whole, constant, term;
  std::size_t variable;
};

std::vector<Gap> find_gaps(Graph& graph, std::span<const NodeId> slopes) {
  const std::vector<std::size_t> self_limiting = find_self_limiting(graph, slopes);
  const std::vector<std::uint32_t> uses = graph.count_uses(slopes);
  std::vector<Gap> gaps;
  for (NodeId id = 0; id < uses.size(); ++id) {
    const GraphNode node = graph[id];
    if (uses[id] == 0 || (node.op != Op::add && node.op != Op::subtract)) continue;
    const bool constant_first = graph[node.a].is_constant();
    if (constant_first == graph[node.b].is_constant()) continue;
    const std::optional<std::size_t> variable = variable_in(graph, constant_first ? node.b : node.a);
    if (!variable || !std::ranges::binary_search(self_limiting, *variable)) continue;
    if (!has_factor(graph, slopes[*variable], id)) continue;
    const NodeId second = node.op == Op::add ? node.b : graph.verbatim(Op::negate, node.b);
    gaps.push_back({id, constant_first ? node.a : second, constant_first ? second : node.a, *variable});
  }
  return gaps;
}

}  // namespace

// Ceiling k has two inputs: the origin of its variable, and the value of its factor there.
Ceilings::Ceilings(Graph& written, NodeIds& slopes, std::size_t first_input)
    : dimension_(slopes.size()), first_input_(first_input) {
  NodeIds coefficients;
  std::map<NodeId, NodeId> replacements;
  for (const Gap& gap : find_gaps(written, slopes)) {
    const NodeId origin = written.input(Op::parameter, first_input + input_count());
    const NodeId at_origin = written.input(Op::parameter, first_input + input_count() + 1);
    const NodeId variable = written.input(Op::variable, gap.variable);
    replacements.try_emplace(variable, written.verbatim(Op::add, variable, origin));
    replacements[gap.whole] = written.verbatim(Op::add, at_origin, gap.term);
    coefficients.insert(coefficients.end(), {gap.constant, gap.term});
    variables_.push_back(gap.variable);
  }
  if (variables_.empty()) return;
  coefficients_ = ScalarProgram(written, coefficients);
  slopes = rewrite(written, slopes, [&](NodeId id, NodeId a, NodeId b) {
    if (const auto replaced = replacements.find(id); replaced != replacements.end()) return replaced->second;
    return operand_count(written[id].op) == 0 ? id : written.verbatim(written[id].op, a, b);
  });
}

Numbers Ceilings::coefficients(std::span<const double> inputs) const {
  Numbers results(coefficients_.result_count());
  coefficients_.evaluate(inputs, 0, Numbers(dimension_, 1), results);
  return results;
}

Numbers Ceilings::levels(std::span<const double> inputs) const {
  const Numbers all = coefficients(inputs);
  Numbers levels;
  for (std::size_t k = 0; k < all.size(); k += 2) levels.push_back(-all[k] / all[k + 1]);
  return levels;
}

void Ceilings::set_origins(std::span<const double> origins, std::span<double> inputs) const {
  if (variables_.empty()) return;
  const Numbers all = coefficients(inputs);
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const double origin = origins.empty() ? 0 : origins[variables_[k]], a = all[2 * k], b = all[2 * k + 1];
    inputs[first_input_ + 2 * k] = origin;
    inputs[first_input_ + 2 * k + 1] = origin == -a / b ? 0 : a + b * origin;
  }
}

}  // namespace dynasweep::equations
