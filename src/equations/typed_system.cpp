#include "dynasweep/equations/typed_system.hpp"

#include <algorithm>

#include "compiler.hpp"
#include "derivatives.hpp"
#include "expansion.hpp"
#include "limits.hpp"
#include "machine.hpp"
#include "model.hpp"

namespace dynasweep {
namespace {

using namespace equations;

/// Copies the model's slopes into a graph that simplifies them.
NodeIds simplify(const Model& model, Graph& graph) {
  NodeIds ids;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const GraphNode node = model.graph[id];
    ids.push_back(node.op == Op::number         ? graph.number(node.number)
                  : operand_count(node.op) == 0 ? graph.input(node.op, node.a)
                                                : graph.make(node.op, ids[node.a], ids[node.b]));
  }
  NodeIds slopes;
  for (const NodeId slope : model.slopes) slopes.push_back(ids[slope]);
  return slopes;
}

std::unique_ptr<const Machine> make_machine(const Program& program, Execution execution) {
  std::unique_ptr<const Machine> native =
      execution == Execution::fastest ? make_native_code(program) : nullptr;
  return native ? std::move(native) : make_interpreter(program);
}

/// A way to evaluate the slopes with their tangents.
struct Method {
  std::unique_ptr<const Machine> machine;
  std::size_t head_cost;
  std::size_t tail_cost;

  Method(const Program& program, Execution execution)
      : machine(make_machine(program, execution)),
        head_cost(program.head.size()),
        tail_cost(program.tail.size()) {}
  std::size_t cost(std::size_t tangents) const { return head_cost + tangents * tail_cost; }
};

const Machine& cheapest(const std::vector<Method>& methods, std::size_t tangents) {
  return *std::min_element(methods.begin(), methods.end(), [&](const Method& a, const Method& b) {
            return a.cost(tangents) < b.cost(tangents);
          })->machine;
}

class TypedSystem final : public System {
 public:
  TypedSystem(const Model& model, Execution execution)
      : info_(model.info), as_typed_(model.graph, model.slopes) {
    Graph graph;
    ConstantTable constants;
    const NodeIds typed = simplify(model, graph);
    const std::size_t most_jacobian_nodes = std::min(std::size_t{50} * graph.size(), limit::operations / 8);
    const auto prepared = [&graph, expands = expansion_pays(graph)](const NodeIds& roots) {
      return expands ? expand_functions(graph, roots) : roots;
    };
    const NodeIds slopes = prepared(typed);
    methods_[0].emplace_back(compile(graph, {slopes}, constants), execution);

    const auto add_methods = [&](const NodeIds& tangent_slopes) {
      methods_[1].emplace_back(compile(graph, {slopes, tangent_slopes}, constants), execution);
      methods_[2].emplace_back(compile(graph, {slopes, tangent_slopes, true}, constants), execution);
    };
    add_methods(prepared(directional_derivative(graph, typed)));
    const NodeIds trace = prepared({jacobian_trace(graph, typed)});
    divergence_ = make_machine(compile(graph, {trace}, constants), execution);
    if (const std::optional<NodeIds> product = jacobian_product(graph, typed, most_jacobian_nodes)) {
      add_methods(prepared(*product));
    }
    constants_ = ScalarProgram(graph, constants.nodes());
  }

  const SystemInfo& info() const override { return info_; }
  std::size_t constant_count() const override { return constants_.result_count(); }
  // A small system needs more packs to hide its latencies, and has room for them in L1.
  std::size_t preferred_packs() const override {
    return std::max<std::size_t>(divergence_->fewest_packs(), dimension() <= 2   ? 8
                                                              : dimension() <= 4 ? 4
                                                                                 : 1);
  }

  void prepare(std::span<const double> parameters, std::span<double> constants) const override {
    constants_.evaluate<double>(parameters, 0, {}, constants);
  }

  void evaluate(const LaneInput& input, Pack* slopes) const override {
    const std::size_t variables = dimension();
    cheapest(methods_[std::min<std::size_t>(input.tangents, 2)], input.tangents)
        .run(input, {variables, constant_count(), variables * (1 + input.tangents)}, slopes);
  }

  void divergence(const LaneInput& input, Pack* traces) const override {
    LaneInput unscaled = input;
    unscaled.scale = nullptr;
    divergence_->run(unscaled, {dimension(), constant_count(), 1}, traces);
  }

  void derivative(std::span<const double> parameters, long double time, std::span<const long double> state,
                  std::span<long double> slope) const override {
    as_typed_.evaluate(parameters, time, state, slope);
  }

 private:
  SystemInfo info_;
  ScalarProgram as_typed_;
  ScalarProgram constants_;
  /// For no tangent, one, and several.
  std::array<std::vector<Method>, 3> methods_;
  std::unique_ptr<const Machine> divergence_;
};

}  // namespace

std::shared_ptr<const System> make_typed_system(SystemText text, Execution execution) {
  return std::make_shared<const TypedSystem>(read_model(std::move(text)), execution);
}

}  // namespace dynasweep
