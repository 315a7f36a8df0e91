#include "switches.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include "derivatives.hpp"
#include "linear_form.hpp"

namespace dynasweep::equations {
namespace {

bool has_limited_domain(const GraphNode& node, const Graph& graph) {
  constexpr std::array limited{Op::sqrt, Op::log, Op::log2, Op::log10};
  if (node.op != Op::power) return std::ranges::count(limited, node.op) > 0;
  return graph[node.b].op != Op::number || graph[node.b].number != std::floor(graph[node.b].number);
}

class Holder {
 public:
  Holder(Graph& graph, std::size_t first_branch) : graph_(graph), first_branch_(first_branch) {}

  NodeId operator()(NodeId id, NodeId a, NodeId b) {
    const GraphNode node = graph_[id];
    if (operand_count(node.op) == 0) return id;
    const NodeId result = hold(node, a, b);
    if (node.op == Op::abs) abs_arguments_[id] = a;
    if (result != id && graph_[result].is_constant()) gates_[result] = graph_.verbatim(Op::abs, result);
    return result;
  }

  HeldEquations held;

 private:
  NodeId hold(const GraphNode& node, NodeId a, NodeId b) {
    // What changes only with the branches needs no switch of its own.
    if (graph_[a].is_constant() && graph_[b].is_constant()) return graph_.verbatim(node.op, a, b);
    switch (node.op) {
      case Op::floor:
        return floor_branch(a);
      case Op::heaviside:
        return is_upper(side(a, true));
      case Op::sign:
        return side(a, true);
      case Op::abs:
        return graph_.verbatim(Op::multiply, plus_or_minus(side(a, false)), a);
      case Op::multiply:
        return gated(Op::multiply, a, b);
      case Op::divide:
        // A quotient such as v/abs(v) jumps where its parts only have a kink.
        for (const NodeId part : {node.a, node.b}) mark_jumps_of_abs(part);
        return gated(Op::divide, a, b);
      case Op::max:
        return graph_.choose(is_upper(side(graph_.subtract(a, b), false)), a, b);
      case Op::min:
        return graph_.choose(is_upper(side(graph_.subtract(a, b), false)), b, a);
      case Op::atan2:
        return held_angle(a, b);
      default:
        if (a != node.a && has_limited_domain(node, graph_)) a = within_domain(a, node.a);
        return graph_.verbatim(node.op, a, b);
    }
  }

  /// A factor that a branch makes zero makes the product zero, even where another factor overflows or is NaN,
  /// as in heaviside(t - 720)*exp(720 - t).
  NodeId gated(Op op, NodeId a, NodeId b) {
    NodeId result = graph_.verbatim(op, a, b);
    for (const NodeId factor : {a, op == Op::multiply ? b : a}) {
      const auto gate = gates_.find(factor);
      if (gate == gates_.end()) continue;
      const NodeId open = gate->second;
      const GraphNode other = graph_[factor == a ? b : a];
      const bool is_finite = op == Op::multiply && (other.is_constant() || operand_count(other.op) == 0);
      if (!is_finite) result = graph_.verbatim(Op::keep_if, result, open);
      gates_[result] = open;
    }
    return result;
  }

  void mark_jumps_of_abs(NodeId written) {
    const GraphNode node = graph_[written];
    const bool is_product = node.op == Op::multiply || node.op == Op::negate;
    for (const NodeId factor : {written, is_product ? node.a : written, is_product ? node.b : written}) {
      const auto argument = abs_arguments_.find(factor);
      if (argument != abs_arguments_.end() && !graph_[argument->second].is_constant())
        side(argument->second, true);
    }
  }

  NodeId branch(std::size_t index) { return graph_.input(Op::parameter, first_branch_ + index); }

  std::size_t add_switch(NodeId argument, bool is_floor) {
    held.switches.push_back({.is_floor = is_floor, .jumps = is_floor});
    held.arguments.push_back(argument);
    return held.switches.size() - 1;
  }

  NodeId floor_branch(NodeId argument) { return branch(add_switch(argument, true)); }

  /// The held sign of the argument: -1, 0 or 1.
  NodeId side(NodeId argument, bool jumps) {
    const LinearForm form = LinearForm::of(graph_, argument);
    std::vector<std::size_t>& similar =
        by_first_term_[form.weights.empty() ? 0 : form.weights.begin()->first];
    std::optional<double> factor;
    auto index = std::ranges::find_if(similar, [&](std::size_t known) {
      factor = form.multiple_of(LinearForm::of(graph_, held.arguments[known]));
      return factor.has_value();
    });
    if (!factor) index = similar.insert(index, add_switch(argument, false));
    held.switches[*index].jumps |= jumps;
    const NodeId doubled = graph_.add(branch(*index), branch(*index));
    const NodeId sign = graph_.subtract(doubled, graph_.number(1));
    return factor.value_or(1) > 0 ? sign : graph_.negate(sign);
  }

  /// Past its surface a held branch can turn negative where the written form does not, as in sqrt(abs(x)).
  NodeId within_domain(NodeId held_argument, NodeId written) {
    return graph_.choose(graph_.negate(written), held_argument, graph_.verbatim(Op::abs, held_argument));
  }

  /// 1 on the surface and above it, and 0 below.
  NodeId is_upper(NodeId sign) { return graph_.verbatim(Op::heaviside, sign); }
  NodeId plus_or_minus(NodeId sign) {
    const NodeId doubled = graph_.add(is_upper(sign), is_upper(sign));
    return graph_.subtract(doubled, graph_.number(1));
  }

  /// atan2 with its cut turned into the middle of the half-plane that the orbit is not in.
  NodeId held_angle(NodeId y, NodeId x) {
    const NodeId half_plane = plus_or_minus(side(y, true));
    const NodeId from_vertical = graph_.verbatim(Op::atan2, x, graph_.multiply(half_plane, y));
    const NodeId turned =
        graph_.multiply(half_plane, graph_.subtract(graph_.number(std::numbers::pi / 2), from_vertical));
    // On the right the written form is smooth, and keeps the digits of a small angle.
    return graph_.choose(x, graph_.verbatim(Op::atan2, y, x), turned);
  }

  Graph& graph_;
  std::size_t first_branch_;
  std::map<NodeId, std::vector<std::size_t>> by_first_term_;
  /// For a held node that is zero on some branches, a constant that is positive on the others.
  std::map<NodeId, NodeId> gates_;
  /// The held argument of each written `abs`.
  std::map<NodeId, NodeId> abs_arguments_;
};

/// Gauss's elimination on nodes, without pivoting. Each row ends with its right-hand side.
NodeIds solve(Graph& graph, std::vector<NodeIds> rows) {
  const std::size_t size = rows.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = 0; row < size; ++row) {
      if (row == pivot || graph.is(rows[row][pivot], 0)) continue;
      const NodeId factor = graph.make(Op::divide, rows[row][pivot], rows[pivot][pivot]);
      for (std::size_t column = pivot + 1; column <= size; ++column) {
        if (graph.is(rows[pivot][column], 0)) continue;
        rows[row][column] = graph.subtract(rows[row][column], graph.multiply(factor, rows[pivot][column]));
      }
    }
  }
  NodeIds solution;
  for (std::size_t row = 0; row < size; ++row)
    solution.push_back(graph.make(Op::divide, rows[row].back(), rows[row][row]));
  return solution;
}

/// How each slope changes when the branch goes up by one; nothing for those that do not depend on it.
Direction jump_of(Graph& graph, std::span<const NodeId> slopes, NodeId branch) {
  const NodeIds above = rewrite(graph, slopes, [&](NodeId id, NodeId a, NodeId b) {
    const GraphNode node = graph[id];
    if (id == branch) return graph.add(branch, graph.number(1));
    return operand_count(node.op) == 0 || (a == node.a && b == node.b) ? id : graph.make(node.op, a, b);
  });
  Direction jump(slopes.size() + 1);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    if (above[i] != slopes[i]) jump[i] = graph.subtract(above[i], slopes[i]);
  }
  return jump;
}

}  // namespace

HeldEquations hold_switches(Graph& graph, std::span<const NodeId> slopes, std::size_t first_branch) {
  Holder holder(graph, first_branch);
  const NodeIds held_slopes = rewrite(graph, slopes, holder);
  HeldEquations held = std::move(holder.held);
  held.slopes = held_slopes;
  const std::vector<bool> on_state =
      containing(graph, [](const GraphNode& node) { return node.op == Op::variable; });
  for (std::size_t k = 0; k < held.switches.size(); ++k)
    held.switches[k].depends_on_state = on_state[held.arguments[k]];
  return held;
}

HeldEquations slide(Graph& graph, const HeldEquations& held, std::size_t first_branch) {
  const std::size_t count = held.switches.size();
  const auto is_sliding = [&](std::size_t k) { return graph.input(Op::parameter, first_branch + count + k); };
  std::vector<std::size_t> surfaces;
  NodeIds arguments;
  std::vector<Direction> jumps;
  for (std::size_t k = 0; k < count; ++k) {
    if (!held.switches[k].jumps || !held.switches[k].depends_on_state) continue;
    surfaces.push_back(k);
    arguments.push_back(held.arguments[k]);
    jumps.push_back(jump_of(graph, held.slopes, graph.input(Op::parameter, first_branch + k)));
    for (std::optional<NodeId>& change : jumps.back()) {
      if (change) change = graph.make(Op::keep_if, *change, is_sliding(k));
    }
  }

  // Row j says that argument j stays constant or, if the orbit does not slide there, that its share is 0.
  Direction motion(held.slopes.begin(), held.slopes.end());
  motion.emplace_back(graph.number(1));
  std::vector<NodeIds> rows(surfaces.size());
  const auto add_column = [&](const Direction& direction) {
    const NodeIds rates = differentiate(graph, arguments, direction);
    for (std::size_t j = 0; j < rows.size(); ++j)
      rows[j].push_back(graph.make(Op::keep_if, rates[j], is_sliding(surfaces[j])));
  };
  for (const Direction& jump : jumps) add_column(jump);
  add_column(motion);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    rows[j][j] = graph.add(rows[j][j], graph.subtract(graph.number(1), is_sliding(surfaces[j])));
    rows[j].back() = graph.negate(rows[j].back());
  }
  const NodeIds shares = solve(graph, std::move(rows));

  HeldEquations sliding = held;
  for (std::size_t j = 0; j < surfaces.size(); ++j) {
    sliding.arguments[surfaces[j]] = graph.choose(is_sliding(surfaces[j]), shares[j], arguments[j]);
    for (std::size_t i = 0; i < held.slopes.size(); ++i) {
      if (jumps[j][i])
        sliding.slopes[i] = graph.add(sliding.slopes[i], graph.multiply(shares[j], *jumps[j][i]));
    }
  }
  return sliding;
}

}  // namespace dynasweep::equations
