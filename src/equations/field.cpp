#include "dynasweep/equations/field.hpp"

#include <algorithm>

#include "code/allocation.hpp"
#include "code/expansion.hpp"
#include "field_code.hpp"
#include "limits.hpp"

namespace dynasweep::equations {
namespace {

/// Leaves room under the limit for the Jacobian's own derivative, and for the expansion of both.
constexpr std::size_t most_jacobian_nodes = limit::operations / 8;

/// An entry that is infinite belongs to a point at the edge of a domain, which a step leaves at once.
NodeIds finite_or_zero(Graph& graph, NodeIds entries) {
  const std::vector<bool> has_function = containing(graph, [](const GraphNode& node) {
    return !node.is_constant() && node.op > Op::negate && (node.op < Op::add || node.op > Op::multiply);
  });
  for (NodeId& entry : entries) {
    if (has_function[entry]) entry = graph.finite_or_zero(entry);
  }
  return entries;
}

/// In multiplications.
std::size_t cost_of(std::span<const Instruction> instructions) {
  constexpr std::size_t of_call = 80, of_quotient = 4;
  std::size_t cost = 0;
  for (const auto& [code, function, sources, position, number] : instructions) {
    if (is_load(code) || code == Code::emit) continue;
    const bool calls = code == Code::function && is_called(function);
    cost += calls ? of_call : code == Code::divide || function == Op::sqrt ? of_quotient : 1;
  }
  return cost;
}

Kernel build_rounding(const FieldCode& code) {
  Graph graph = code.graph;
  return code.build(graph, finite_or_zero(graph, rounding_bounds(graph, code.slopes)));
}

std::optional<FieldCode::Jacobian> build_jacobian(const FieldCode& code) {
  Graph graph = code.graph;
  std::optional<SparseMatrix> matrix = jacobian_of(graph, code.slopes, most_jacobian_nodes);
  if (!matrix) return std::nullopt;
  Graph scratch = graph;
  Kernel kernel = code.build(scratch, finite_or_zero(scratch, matrix->entries));
  return FieldCode::Jacobian{std::move(graph), std::move(*matrix), std::move(kernel)};
}

Kernel build_jacobian_change(const FieldCode& code) {
  const FieldCode::Jacobian& jacobian = code.jacobian->value();
  Graph graph = jacobian.graph;
  const NodeIds changes =
      differentiate(graph, jacobian.matrix.entries, along_tangent(graph, code.slopes.size()));
  return code.build(graph, finite_or_zero(graph, changes));
}

}  // namespace

FieldCode::FieldCode(Graph simplified, NodeIds slope_nodes, const NodeIds& watched, ConstantTable& table,
                     Execution chosen)
    : graph(std::move(simplified)),
      slopes(std::move(slope_nodes)),
      constants(table),
      execution(chosen),
      expands(expansion_pays(graph)),
      rounding([this] { return build_rounding(*this); }),
      jacobian([this] { return build_jacobian(*this); }),
      jacobian_change([this] { return build_jacobian_change(*this); }) {
  const std::size_t dimension = slopes.size();
  const std::size_t affordable = std::min(std::size_t{50} * graph.size(), most_jacobian_nodes);
  const auto add_methods = [&](const NodeIds& tangent_slopes) {
    methods[1].push_back(build(graph, slopes, tangent_slopes));
    methods[2].push_back(build(graph, slopes, tangent_slopes, true));
  };
  methods[0].push_back(build(graph, slopes));
  Direction direction = along_tangent(graph, dimension);
  add_methods(differentiate(graph, slopes, direction));
  trace = jacobian_trace(graph, slopes);
  divergence = build(graph, {trace});
  direction.back() = graph.input(Op::tangent, dimension);
  watch = build(graph, watched, differentiate(graph, watched, direction));
  if (const std::optional<SparseMatrix> matrix = jacobian_of(graph, slopes, affordable))
    add_methods(times_tangent(graph, *matrix, dimension));
  for (std::size_t tangents = 0; tangents <= dimension + 1; ++tangents) {
    cheapest_methods.push_back(
        &*std::ranges::min_element(methods[std::min<std::size_t>(tangents, 2)], {},
                                   [&](const Kernel& kernel) { return kernel.cost(tangents); }));
  }
}

Kernel FieldCode::build(Graph& target, const NodeIds& values, const NodeIds& derivatives,
                        bool repeated) const {
  const auto scaled = [&](NodeIds nodes) {
    for (NodeId& node : nodes) node = target.verbatim(Op::multiply, target.input(Op::scale), node);
    return nodes;
  };
  const NodeIds scaled_values = scaled(values);
  return build_unscaled(target, {scaled_values, scaled(derivatives), repeated});
}

Kernel FieldCode::build_unscaled(Graph& target, Results results) const {
  NodeIds values, derivatives;
  if (expands) {
    results.values = values = expand_functions(target, results.values);
    results.derivatives = derivatives = expand_functions(target, results.derivatives);
  }
  const Program program = compile(target, results, slopes.size(), constants);
  const std::span all(program.instructions);
  std::unique_ptr<const Machine> native =
      execution == Execution::fastest ? make_native_code(program) : nullptr;
  return {native ? std::move(native) : make_interpreter(program), cost_of(all.first(program.tail_start)),
          cost_of(all.subspan(program.tail_start)), results.values.size() + results.derivatives.size()};
}

void FieldCode::run(const Kernel& kernel, const LaneInput& input, std::size_t inputs, std::size_t results,
                    Pack* output) const {
  kernel.machine->run(input, {inputs, constants.nodes().size(), results}, output);
}

namespace {

/// For a kernel that reads the input as `evaluate` does.
void run(const FieldCode& code, const Kernel& kernel, const LaneInput& input, Pack* output) {
  code.run(kernel, input, code.slopes.size() * (1 + input.tangents), kernel.results, output);
}

}  // namespace

Field::Field(std::unique_ptr<const FieldCode> code, Evaluate one_tangent)
    : code_(std::move(code)), one_tangent_(one_tangent) {}
Field::~Field() = default;

void Field::evaluate(const LaneInput& input, Pack* slopes) const {
  if (one_tangent_ != nullptr && input.tangents == 1) return one_tangent_(input, slopes);
  const std::size_t width = code_->slopes.size() * (1 + input.tangents);
  code_->run(code_->cheapest(input.tangents), input, width, width, slopes);
}

std::size_t Field::cost(std::size_t tangents) const { return code_->cheapest(tangents).cost(tangents); }

// A small system needs more packs to hide its latencies, and has room for them in L1.
std::size_t Field::preferred_packs() const {
  const std::size_t dimension = code_->slopes.size();
  return std::max<std::size_t>(code_->divergence.machine->fewest_packs(), dimension <= 2   ? 8
                                                                          : dimension <= 4 ? 4
                                                                                           : 1);
}

void Field::divergence(const LaneInput& input, Pack* traces) const {
  run(*code_, code_->divergence, input, traces);
}

void Field::rounding(const LaneInput& input, Pack* bounds) const {
  run(*code_, *code_->rounding, input, bounds);
}

void Field::watch(const LaneInput& input, Pack* results) const {
  code_->run(code_->watch, input, 2 * code_->slopes.size() + 1, code_->watch.results, results);
}

std::optional<double> Field::taylor_cost(const TaylorShape& shape) const { return code_->taylor.cost(shape); }
const TaylorCode& Field::taylor_code(const TaylorShape& shape) const { return code_->taylor.code(shape); }

bool Field::has_jacobian() const { return code_->jacobian->has_value(); }

std::span<const MatrixPlace> Field::jacobian_places() const { return code_->jacobian->value().matrix.places; }

void Field::jacobian(const LaneInput& input, Pack* entries) const {
  run(*code_, code_->jacobian->value().kernel, input, entries);
}

void Field::jacobian_change(const LaneInput& input, Pack* entries) const {
  run(*code_, *code_->jacobian_change, input, entries);
}

}  // namespace dynasweep::equations
