#include "structure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>
#include <utility>

#include "derivatives.hpp"

namespace dynasweep::equations {
namespace {

bool is_one_of(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) > 0; }
bool is_periodic(const GraphNode& node) { return is_one_of(node.op, {Op::sin, Op::cos, Op::tan}); }
bool is_exponential(const GraphNode& node) { return is_one_of(node.op, {Op::exp, Op::cosh, Op::sinh}); }

/// Whether the node is a sum of its operands, with constant weights.
bool is_linear_step(const Graph& graph, const GraphNode& node) {
  if (node.op == Op::multiply) return graph[node.a].is_constant() || graph[node.b].is_constant();
  if (node.op == Op::divide) return graph[node.b].is_constant();
  return is_one_of(node.op, {Op::negate, Op::add, Op::subtract});
}

class FeatureSearch {
 public:
  explicit FeatureSearch(Graph& graph)
      : graph_(graph),
        has_exponential_(containing(
            graph, [](const GraphNode& node) { return is_exponential(node) && !node.is_constant(); })),
        has_sine_(containing(
            graph, [](const GraphNode& node) { return is_periodic(node) && !node.is_constant(); })) {}

  NarrowFeatures run(std::span<const NodeId> slopes, std::span<const NodeId> arguments) {
    NodeIds roots(slopes.begin(), slopes.end());
    roots.insert(roots.end(), arguments.begin(), arguments.end());
    resolved_.assign(arguments.begin(), arguments.end());
    for_each_varying(roots, [&](const GraphNode& node) {
      if (is_exponential(node) || is_one_of(node.op, {Op::tanh, Op::erf, Op::atan}))
        add(Feature::front, node.a);
    });
    for_each_varying(
        roots,
        [&](const GraphNode& node) {
          if (node.op == Op::divide) add_denominator(node.b);
          if (node.op == Op::power) add_power(node);
        },
        Guarded::skip);
    for_each_varying(NodeIds(resolved_), [&](const GraphNode& node) {
      if (is_periodic(node)) add(Feature::phase, node.a);
    });
    return found_;
  }

 private:
  /// A series that takes over near a removable singularity guards the written form, whose pole is no feature.
  enum class Guarded { visit, skip };

  template <class Visit>
  void for_each_varying(const NodeIds& roots, Visit visit, Guarded guarded = Guarded::visit) {
    std::vector<bool> used(graph_.size());
    for (const NodeId root : roots) used[root] = true;
    for (NodeId id = graph_.size(); id-- > 0;) {
      const GraphNode node = graph_[id];
      if (!used[id] || node.is_constant() || operand_count(node.op) == 0) continue;
      if (guarded == Guarded::skip && node.op == Op::keep_if && !graph_[node.b].is_constant()) continue;
      used[node.a] = used[node.b] = true;
      visit(node);
    }
  }

  void add(Feature kind, NodeId id) {
    if (!seen_.emplace(kind, id).second) return;
    found_.kinds.push_back(kind);
    found_.nodes.push_back(id);
    resolved_.push_back(id);
  }

  /// An exponential is watched as a front.
  void add_denominator(NodeId whole) {
    for (NodeIds pending{whole}; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (graph_[id].is_constant() || !denominators_.insert(id).second) continue;
      const GraphNode node = graph_[id];
      if (node.op == Op::multiply) pending.push_back(node.b);
      if (is_one_of(node.op, {Op::multiply, Op::divide, Op::negate, Op::sqrt, Op::cbrt, Op::power})) {
        pending.push_back(node.a);
      } else if (!has_exponential_[id]) {
        add(Feature::dip, id);
      }
    }
  }

  void add_power(const GraphNode& power) {
    // The stages of a step of one radian see the peak of a sine's power up to the higher of these.
    constexpr double harmless = 4, visible = 64;
    const GraphNode exponent = graph_[power.b];
    const bool is_known = exponent.op == Op::number;
    if (!exponent.is_constant() && graph_[power.a].is_constant()) {
      return add(Feature::front, graph_.verbatim(Op::multiply, power.b, graph_.verbatim(Op::log, power.a)));
    }
    if (!is_known || exponent.number < 0) add_denominator(power.a);
    if (!has_sine_[power.a] || (is_known && exponent.number <= harmless)) return;
    resolved_.push_back(power.a);
    if (is_known && exponent.number <= visible) return;
    const NodeId logarithm = graph_.verbatim(Op::log, graph_.verbatim(Op::abs, power.a));
    add(Feature::front, graph_.verbatim(Op::multiply, power.b, logarithm));
  }

  Graph& graph_;
  std::vector<bool> has_exponential_, has_sine_;
  NarrowFeatures found_;
  std::set<std::pair<Feature, NodeId>> seen_;
  std::set<NodeId> denominators_;
  /// What a step must resolve, so that its values and rates at the two ends describe it.
  NodeIds resolved_;
};

/// The largest number of which both are whole multiples, or a tiny one if there is none.
double common_measure(double a, double b) {
  constexpr double rounding = 1e-9;
  const double negligible = rounding * std::max(a, b);
  while (b > negligible) a = std::exchange(b, std::abs(std::remainder(a, b)));
  return a;
}

}  // namespace

NarrowFeatures find_narrow_features(Graph& graph, std::span<const NodeId> slopes,
                                    std::span<const NodeId> arguments) {
  return FeatureSearch(graph).run(slopes, arguments);
}

bool has_factor(const Graph& graph, NodeId root, NodeId factor) {
  // Each node becomes 1 if it has the factor.
  const NodeIds found = rewrite(graph, {&root, 1}, [&](NodeId id, NodeId a, NodeId b) -> NodeId {
    const GraphNode node = graph[id];
    if (id == factor || operand_count(node.op) == 0) return id == factor || graph.is(id, 0);
    if (node.op == Op::multiply) return a != 0 || b != 0;
    if (node.op == Op::add || node.op == Op::subtract) return a != 0 && b != 0;
    if (node.op == Op::power) return a != 0 && graph[node.b].number >= 1;
    return a != 0 && is_one_of(node.op, {Op::negate, Op::divide, Op::keep_if, Op::sin, Op::tanh});
  });
  return found.front() != 0;
}

std::vector<std::size_t> find_self_limiting(Graph& graph, std::span<const NodeId> slopes) {
  std::vector<std::size_t> found;
  for (std::size_t variable = 0; variable < slopes.size(); ++variable) {
    if (has_factor(graph, slopes[variable], graph.input(Op::variable, variable))) found.push_back(variable);
  }
  return found;
}

namespace {

/// The phase 2 pi u / p of a remainder u - p*floor(u/p), as it was written.
std::optional<NodeId> phase_of_remainder(Graph& graph, NodeId u, NodeId multiple) {
  const GraphNode product = graph[multiple];
  const auto is_floor_of = [&](NodeId id, NodeId argument) {
    return graph[id].op == Op::floor && graph[id].a == argument;
  };
  NodeId turns = u;
  if (!is_floor_of(multiple, u)) {
    if (product.op != Op::multiply) return std::nullopt;
    const auto [period, whole] =
        graph[product.a].is_constant() ? std::pair(product.a, product.b) : std::pair(product.b, product.a);
    turns = graph.verbatim(Op::divide, u, period);
    if (!is_floor_of(whole, turns)) return std::nullopt;
  }
  return graph.verbatim(Op::multiply, graph.number(2 * std::numbers::pi), turns);
}

/// The slopes with a sine in place of each remainder, which has the same period.
NodeIds with_sines_for_remainders(Graph& graph, std::span<const NodeId> slopes) {
  return rewrite(graph, slopes, [&](NodeId id, NodeId a, NodeId b) {
    const Op op = graph[id].op;
    if (operand_count(op) == 0) return id;
    const std::optional<NodeId> phase = op == Op::subtract ? phase_of_remainder(graph, a, b) : std::nullopt;
    return phase ? graph.verbatim(Op::sin, *phase) : graph.verbatim(op, a, b);
  });
}

}  // namespace

Angles::Angles(const Graph& written, std::span<const NodeId> slopes) : dimension_(slopes.size()) {
  Graph graph, with_sines = written;
  const NodeIds roots = simplify(with_sines, with_sines_for_remainders(with_sines, slopes), graph);
  // A node is exposed if the slopes depend on it other than through a phase that is linear in it.
  std::vector<bool> exposed(graph.size()), in_phase(graph.size());
  for (const NodeId root : roots) exposed[root] = true;
  NodeIds phases;
  for (NodeId id = graph.size(); id-- > 0;) {
    const GraphNode node = graph[id];
    if (operand_count(node.op) == 0 || !(exposed[id] || in_phase[id])) continue;
    if (is_periodic(node)) {
      in_phase[node.a] = true;
      phases.push_back(node.op == Op::tan ? graph.add(node.a, node.a) : node.a);
      continue;
    }
    std::vector<bool>& marks = !exposed[id] && is_linear_step(graph, node) ? in_phase : exposed;
    marks[node.a] = marks[node.b] = true;
  }

  NodeIds rates;
  for (NodeId id = 0; id < exposed.size(); ++id) {
    const GraphNode node = graph[id];
    if (!is_one_of(node.op, {Op::variable, Op::time}) || exposed[id] || !in_phase[id]) continue;
    const std::size_t axis = node.op == Op::time ? dimension_ : node.a;
    // The phases that are not constant multiples of the variable depend on it through other sines.
    std::set<NodeId> distinct;
    for (const NodeId rate : differentiate(graph, phases, along_axis(graph, axis, dimension_))) {
      if (graph[rate].is_constant()) distinct.insert(rate);
    }
    rates.insert(rates.end(), distinct.begin(), distinct.end());
    variables_.resize(rates.size(), axis);
  }
  rates_ = ScalarProgram(graph, rates);
}

Numbers Angles::periods(std::span<const double> parameters) const {
  // Frequencies whose common period is longer than this many of the fastest one's count as incommensurate.
  constexpr double most_turns = 1000;
  Numbers rates(variables_.size()), common(dimension_ + 1), fastest(common);
  rates_.evaluate(parameters, 0, {}, rates);
  for (std::size_t k = 0; k < rates.size(); ++k) {
    if (!std::isfinite(rates[k])) continue;
    common[variables_[k]] = common_measure(common[variables_[k]], std::abs(rates[k]));
    fastest[variables_[k]] = std::max(fastest[variables_[k]], std::abs(rates[k]));
  }
  Numbers periods(common.size());
  for (std::size_t i = 0; i < periods.size(); ++i) {
    if (common[i] * most_turns > fastest[i]) periods[i] = 2 * std::numbers::pi / common[i];
  }
  return periods;
}

}  // namespace dynasweep::equations
