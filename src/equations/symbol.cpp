#include "dynasweep/equations/symbol.hpp"

#include <fmt/format.h>

#include "model.hpp"

namespace dynasweep {
namespace equations {

struct Recorder {
  static Symbol symbol(Graph& graph, NodeId node) {
    Symbol result;
    result.graph_ = &graph;
    result.node_ = node;
    return result;
  }

  static NodeId node(Graph& graph, const Symbol& x) {
    return x.graph_ != nullptr ? x.node_ : graph.number(x.number_);
  }

  static Symbol record(Op op, const Symbol& a, const Symbol& b) {
    Graph* graph = a.graph_ != nullptr ? a.graph_ : b.graph_;
    if (graph == nullptr) return apply(op, a.number_, b.number_);
    const NodeId first = node(*graph, a);
    return symbol(*graph, graph->verbatim(op, first, node(*graph, b)));
  }
};

namespace {

/// Names the terms that are used twice or nested deeply, so that the text grows no faster than the graph.
std::string write_equations(Model& model) {
  constexpr std::size_t deepest = 50;
  const std::vector<std::uint32_t> uses = model.graph.count_uses(model.slopes);
  std::vector<std::size_t> depths(uses.size());
  std::string text;
  for (NodeId id = 0; id < uses.size(); ++id) {
    const GraphNode node = model.graph[id];
    if (uses[id] == 0 || operand_count(node.op) == 0) continue;
    depths[id] = 1 + std::max(depths[node.a], depths[node.b]);
    if (uses[id] == 1 && depths[id] < deepest) continue;
    depths[id] = 0;
    model.terms.push_back({fmt::format("term{}", model.terms.size() + 1), id});
    text += fmt::format("{} = {}\n", model.terms.back().name, spell(model, id, deepest));
  }
  for (std::size_t i = 0; i < model.slopes.size(); ++i)
    text += fmt::format("{}' = {}\n", model.info.variables[i], spell(model, model.slopes[i], deepest));
  return text;
}

}  // namespace
}  // namespace equations

using equations::Op;
using equations::Recorder;

Symbol& Symbol::operator+=(const Symbol& other) { return *this = Recorder::record(Op::add, *this, other); }
Symbol& Symbol::operator-=(const Symbol& other) {
  return *this = Recorder::record(Op::subtract, *this, other);
}
Symbol& Symbol::operator*=(const Symbol& other) {
  return *this = Recorder::record(Op::multiply, *this, other);
}
Symbol& Symbol::operator/=(const Symbol& other) { return *this = Recorder::record(Op::divide, *this, other); }
Symbol Symbol::operator-() const { return Recorder::record(Op::negate, *this, *this); }

Symbol math::sin(const Symbol& x) { return Recorder::record(Op::sin, x, x); }
Symbol math::cos(const Symbol& x) { return Recorder::record(Op::cos, x, x); }
Symbol math::tan(const Symbol& x) { return Recorder::record(Op::tan, x, x); }
Symbol math::asin(const Symbol& x) { return Recorder::record(Op::asin, x, x); }
Symbol math::acos(const Symbol& x) { return Recorder::record(Op::acos, x, x); }
Symbol math::atan(const Symbol& x) { return Recorder::record(Op::atan, x, x); }
Symbol math::sinh(const Symbol& x) { return Recorder::record(Op::sinh, x, x); }
Symbol math::cosh(const Symbol& x) { return Recorder::record(Op::cosh, x, x); }
Symbol math::tanh(const Symbol& x) { return Recorder::record(Op::tanh, x, x); }
Symbol math::exp(const Symbol& x) { return Recorder::record(Op::exp, x, x); }
Symbol math::log(const Symbol& x) { return Recorder::record(Op::log, x, x); }
Symbol math::sqrt(const Symbol& x) { return Recorder::record(Op::sqrt, x, x); }
Symbol math::abs(const Symbol& x) { return Recorder::record(Op::abs, x, x); }
Symbol math::sign(const Symbol& x) { return Recorder::record(Op::sign, x, x); }
Symbol math::heaviside(const Symbol& x) { return Recorder::record(Op::heaviside, x, x); }
Symbol math::floor(const Symbol& x) { return Recorder::record(Op::floor, x, x); }
Symbol math::pow(const Symbol& base, const Symbol& exponent) {
  return Recorder::record(Op::power, base, exponent);
}
Symbol math::min(const Symbol& a, const Symbol& b) { return Recorder::record(Op::min, a, b); }
Symbol math::max(const Symbol& a, const Symbol& b) { return Recorder::record(Op::max, a, b); }

std::shared_ptr<const System> record_system(SystemInfo info, const RightHandSide& rhs, Hoist hoist) {
  equations::Model model{.info = std::move(info), .hoist = std::move(hoist)};
  equations::Graph& graph = model.graph;
  const auto inputs = [&graph](Op op, std::size_t count) {
    Symbols symbols;
    for (std::size_t i = 0; i < count; ++i) symbols.push_back(Recorder::symbol(graph, graph.input(op, i)));
    return symbols;
  };
  const Symbol time = inputs(Op::time, 1).front();
  const Symbols constants = inputs(Op::parameter, model.graph_parameter_count());
  const Symbols state = inputs(Op::variable, model.info.variables.size());
  for (const Symbol& slope : rhs(state, constants, time))
    model.slopes.push_back(Recorder::node(graph, slope));
  if (model.info.equations.empty()) model.info.equations = equations::write_equations(model);
  return std::make_shared<const System>(std::move(model), Execution::fastest);
}

}  // namespace dynasweep
