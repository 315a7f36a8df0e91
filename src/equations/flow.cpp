#include "dynasweep/equations/flow.hpp"

#include <algorithm>

#include "field_code.hpp"
#include "graph/ceilings.hpp"
#include "graph/singularities.hpp"
#include "graph/structure.hpp"
#include "graph/switches.hpp"
#include "model.hpp"

namespace dynasweep::equations {
namespace {

/// The equations for x(-t).
NodeIds reversed(Graph& graph, std::span<const NodeId> slopes) {
  NodeIds result = rewrite(graph, slopes, [&](NodeId id, NodeId a, NodeId b) {
    const Op op = graph[id].op;
    if (op == Op::time) return graph.verbatim(Op::negate, id);
    return operand_count(op) == 0 ? id : graph.verbatim(op, a, b);
  });
  for (NodeId& slope : result) slope = graph.verbatim(Op::negate, slope);
  return result;
}

NodeIds joined(NodeIds first, const NodeIds& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Undoes `joined`, for lists that have kept their sizes.
void distribute(const NodeIds& all, std::initializer_list<NodeIds*> lists) {
  auto next = all.begin();
  for (NodeIds* list : lists) {
    for (NodeId& id : *list) id = *next++;
  }
}

}  // namespace

struct Flow::Parts {
  Parts(const Model& source, Switches form, Execution execution)
      : model(source),
        parameter_count(model.graph_parameter_count()),
        sliding([this] { return make_sliding(); }) {
    Graph written = model.graph;
    held.slopes = form == Switches::held_backward ? reversed(written, model.slopes) : model.slopes;
    if (form != Switches::as_written) {
      ceilings = Ceilings(written, held.slopes, parameter_count);
      parameter_count += ceilings.input_count();
      held = hold_switches(written, held.slopes, parameter_count);
      self_limiting = find_self_limiting(written, held.slopes);
      // The origin hides these from that search.
      for (const std::size_t variable : ceilings.variables()) {
        if (std::ranges::count(self_limiting, variable) == 0) self_limiting.push_back(variable);
      }
    }
    distribute(remove_singularities(written, joined(held.slopes, held.arguments)),
               {&held.slopes, &held.arguments});
    if (form != Switches::as_written && model.info.may_be_narrow)
      features = find_narrow_features(written, held.slopes, held.arguments);

    // From here on the nodes are those of the graph that is compiled.
    Graph graph;
    distribute(simplify(written, joined(joined(held.slopes, held.arguments), features.nodes), graph),
               {&held.slopes, &held.arguments, &features.nodes});
    const std::vector<bool> is_steep = containing(
        graph, [](const GraphNode& node) { return !node.is_constant() && has_steep_edge(node.op); });
    has_steep_edges = std::ranges::any_of(held.slopes, [&](NodeId slope) { return is_steep[slope]; });
    // With these in the table, a program that is compiled later can compute any other constant.
    for (std::size_t i = 0; i < input_count(); ++i) constants.index_of(graph.input(Op::parameter, i));
    auto made = std::make_unique<const FieldCode>(
        std::move(graph), held.slopes, joined(held.arguments, features.nodes), constants, execution);
    code = made.get();
    const bool is_plain = form == Switches::held && held.switches.empty() && ceilings.variables().empty();
    field.emplace(std::move(made), is_plain ? model.info.one_tangent : nullptr);
    constants.close();
    prepare = ScalarProgram(code->graph, constants.nodes());
  }

  std::size_t input_count() const { return parameter_count + 2 * held.switches.size(); }

  Field make_sliding() {
    Graph graph = code->graph;
    const HeldEquations blended = slide(graph, held, parameter_count);
    return Field(std::make_unique<const FieldCode>(std::move(graph), blended.slopes,
                                                   joined(blended.arguments, features.nodes), constants,
                                                   code->execution));
  }

  const Model& model;
  /// With the inputs of the ceilings.
  std::size_t parameter_count;
  Ceilings ceilings;
  HeldEquations held;
  NarrowFeatures features;
  std::vector<std::size_t> self_limiting;
  bool has_steep_edges = false;
  ConstantTable constants;
  ScalarProgram prepare;
  std::optional<Field> field;
  /// That of `field`.
  const FieldCode* code = nullptr;
  Lazy<Field> sliding;
};

Flow::Flow(const Model& model, Switches form, Execution execution)
    : parts_(std::make_unique<Parts>(model, form, execution)) {}
Flow::~Flow() = default;

std::span<const Switch> Flow::switches() const { return parts_->held.switches; }
std::span<const Feature> Flow::features() const { return parts_->features.kinds; }
std::span<const std::size_t> Flow::self_limiting() const { return parts_->self_limiting; }

bool Flow::has_steep_edges() const { return parts_->has_steep_edges; }

bool Flow::has_constant_divergence() const {
  return switches().empty() && parts_->code->graph[parts_->code->trace].is_constant();
}

std::size_t Flow::input_count() const { return parts_->input_count(); }

void Flow::write_inputs(std::span<const double> parameters, std::span<double> inputs) const {
  const Hoist& hoist = parts_->model.hoist;
  std::ranges::fill(inputs, 0);
  if (hoist) {
    std::ranges::copy(hoist(parameters), inputs.begin());
  } else {
    std::ranges::copy(parameters, inputs.begin());
  }
  set_origins({}, inputs);
}

std::span<const std::size_t> Flow::ceilings() const { return parts_->ceilings.variables(); }
Numbers Flow::ceiling_levels(std::span<const double> inputs) const { return parts_->ceilings.levels(inputs); }
void Flow::set_origins(std::span<const double> origins, std::span<double> inputs) const {
  parts_->ceilings.set_origins(origins, inputs);
}

std::size_t Flow::constant_count() const { return parts_->prepare.result_count(); }

void Flow::prepare(std::span<const double> inputs, std::span<double> constants) const {
  parts_->prepare.evaluate(inputs, 0, {}, constants);
}

std::vector<Pack> Flow::shared_constants(std::span<const double> parameters) const {
  Numbers inputs(input_count()), constants(constant_count());
  write_inputs(parameters, inputs);
  prepare(inputs, constants);
  std::vector<Pack> packs(constants.size());
  std::ranges::transform(constants, packs.begin(), broadcast);
  return packs;
}

const Field& Flow::field() const { return *parts_->field; }
const Field& Flow::sliding_field() const { return *parts_->sliding; }

}  // namespace dynasweep::equations
