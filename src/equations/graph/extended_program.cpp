#include "extended_program.hpp"

namespace dynasweep::equations {
namespace {

/// Out of line, so that the loop over the steps stays small.
[[gnu::noinline]] long double any_operation(Op op, long double a, long double b) { return apply(op, a, b); }

}  // namespace

ExtendedProgram::ExtendedProgram(const Graph& graph, std::span<const NodeId> roots,
                                 std::span<const double> parameters)
    : roots_(roots.begin(), roots.end()) {
  const std::vector<std::uint32_t> uses = graph.count_uses(roots);
  values_.resize(uses.size());
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) continue;
    const GraphNode node = graph[id];
    if (node.is_constant()) {
      values_[id] = node.op == Op::number      ? node.number
                    : node.op == Op::parameter ? parameters[node.a]
                                               : any_operation(node.op, values_[node.a], values_[node.b]);
      continue;
    }
    if (operand_count(node.op) == 0) {
      inputs_.emplace_back(id, node);
      continue;
    }
    const auto is_last = [&](NodeId operand) { return !steps_.empty() && steps_.back().result == operand; };
    const Step step{node.op, is_last(node.a), is_last(node.b), true, node.a, node.b, id};
    if (step.a_is_last || step.b_is_last) steps_.back().is_stored = uses[steps_.back().result] > 1;
    steps_.push_back(step);
  }
}

void ExtendedProgram::operator()(long double time, std::span<const long double> state,
                                 std::span<long double> results) {
  long double* const values = values_.data();
  for (const auto& [id, node] : inputs_) values[id] = node.op == Op::time ? time : state[node.a];
  long double last = 0;
  for (const Step& step : steps_) {
    const long double a = step.a_is_last ? last : values[step.a], b = step.b_is_last ? last : values[step.b];
    last = step.op == Op::multiply   ? a * b
           : step.op == Op::add      ? a + b
           : step.op == Op::subtract ? a - b
           : step.op == Op::divide   ? a / b
                                     : any_operation(step.op, a, b);
    if (step.is_stored) values[step.result] = last;
  }
  for (std::size_t i = 0; i < roots_.size(); ++i) results[i] = values[roots_[i]];
}

}  // namespace dynasweep::equations
