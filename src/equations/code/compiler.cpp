// From a graph to instructions: fuse operations, and order them so that each feeds the next.

#include "compiler.hpp"

#include <algorithm>
#include <optional>

namespace dynasweep::equations {
namespace {

/// An instruction whose operands are still nodes.
struct Operation {
  Instruction instruction;
  NodeIds operands;
  /// Nothing for a result.
  std::optional<NodeId> node;
};

Operation emit(NodeId id, std::size_t position) {
  return {{.code = Code::emit, .position = static_cast<std::uint32_t>(position)}, {id}};
}

/// Chooses the instruction that computes a node.
class Selector {
 public:
  Selector(Graph& graph, const Results& results, std::size_t dimension, const ConstantTable& constants)
      : graph_(graph), constants_(constants), tangent_start_(static_cast<std::uint32_t>(dimension)) {
    one_ = graph.number(1);
    minus_one_ = graph.number(-1);
    NodeIds roots(results.values.begin(), results.values.end());
    roots.insert(roots.end(), results.derivatives.begin(), results.derivatives.end());
    uses_ = graph.count_uses(roots);
    uses_in_sums_.resize(uses_.size());
    for (NodeId id = 0; id < uses_.size(); ++id) {
      const GraphNode node = graph[id];
      if (uses_[id] == 0 || (node.op != Op::add && node.op != Op::subtract)) continue;
      ++uses_in_sums_[node.a];
      ++uses_in_sums_[node.b];
    }
  }

  Operation compute(NodeId id) const {
    Operation operation =
        constants_.holds(graph_, id) ? Operation{{.code = Code::load_constant}} : select(graph_[id]);
    operation.node = id;
    return operation;
  }

 private:
  Operation select(const GraphNode& node) const {
    switch (node.op) {
      case Op::number:
        return {{.code = Code::load_number, .number = node.number}};
      case Op::time:
        return {{.code = Code::load_time}};
      case Op::scale:
        return {{.code = Code::load_scale}};
      case Op::variable:
        return {{.code = Code::load, .position = node.a}};
      case Op::tangent:
        return {{.code = Code::load, .position = tangent_start_ + node.a}};
      case Op::negate:
        return {{.code = Code::multiply}, {node.a, minus_one_}};
      case Op::reciprocal:
        return {{.code = Code::divide}, {one_, node.a}};
      case Op::divide:
        return {{.code = Code::divide}, {node.a, node.b}};
      case Op::multiply:
        if (is_lone_divisor(node.b, node)) return {{.code = Code::divide}, {node.a, graph_[node.b].a}};
        if (is_lone_divisor(node.a, node)) return {{.code = Code::divide}, {node.b, graph_[node.a].a}};
        return {{.code = Code::multiply}, {node.a, node.b}};
      case Op::add:
      case Op::subtract:
        return select_sum(node);
      default:
        return {{.code = Code::function, .function = node.op}, {node.a, node.b}};
    }
  }

  Operation select_sum(const GraphNode& node) const {
    const bool adds = node.op == Op::add;
    const GraphNode left = graph_[node.a];
    const GraphNode right = graph_[node.b];
    if (is_fusable(node.b) && !(is_fusable(node.a) && uses_[node.a] < uses_[node.b])) {
      return {{.code = adds ? Code::multiply_add : Code::subtract_product}, {right.a, right.b, node.a}};
    }
    if (is_fusable(node.a)) {
      return {{.code = adds ? Code::multiply_add : Code::multiply_subtract}, {left.a, left.b, node.b}};
    }
    return {{.code = adds ? Code::add : Code::subtract}, {node.a, node.b}};
  }

  /// A product that only sums use costs nothing if each of them multiplies for itself.
  bool is_fusable(NodeId id) const {
    const GraphNode node = graph_[id];
    return node.op == Op::multiply && !node.is_constant() && uses_[id] == uses_in_sums_[id];
  }

  bool is_lone_divisor(NodeId id, const GraphNode& product) const {
    const GraphNode node = graph_[id];
    return node.op == Op::reciprocal && uses_[id] == 1 && node.varies == product.varies;
  }

  const Graph& graph_;
  const ConstantTable& constants_;
  std::uint32_t tangent_start_;
  NodeId one_;
  NodeId minus_one_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::uint32_t> uses_in_sums_;
};

/// Orders operations depth first, so that most take an operand from the one before.
class Schedule {
 public:
  Schedule(const Graph& graph, const Selector& selector)
      : graph_(graph), selector_(selector), done_(graph.size()) {}

  /// Appends the operation after whatever it still needs.
  void add(Operation last, std::vector<Operation>& list) {
    std::vector<Operation> pending{std::move(last)};
    while (!pending.empty()) {
      if (const std::optional<NodeId> operand = next_operand(pending.back())) {
        pending.push_back(selector_.compute(*operand));
        continue;
      }
      if (pending.back().node) done_[*pending.back().node] = true;
      list.push_back(std::move(pending.back()));
      pending.pop_back();
    }
  }

  /// Appends to `head` all that the tail would compute without looking at the tangent.
  void hoist(std::span<const NodeId> roots, std::vector<Operation>& head) {
    std::vector<Operation> tail;
    Schedule trial = *this;
    for (const NodeId root : roots) trial.add(emit(root, 0), tail);
    for (Operation& operation : tail) {
      if (operation.node && graph_[*operation.node].varies != Varies::with_tangent)
        add(std::move(operation), head);
    }
  }

 private:
  /// Loads come last, so that they go straight to the instruction that wants them.
  std::optional<NodeId> next_operand(const Operation& operation) const {
    const auto rank = [&](NodeId id) {
      return std::pair(operand_count(graph_[id].op) == 0 || graph_[id].is_constant(), id);
    };
    std::optional<NodeId> next;
    for (const NodeId id : operation.operands) {
      if (!done_[id] && (!next || rank(id) < rank(*next))) next = id;
    }
    return next;
  }

  const Graph& graph_;
  const Selector& selector_;
  std::vector<bool> done_;
};

}  // namespace

std::uint32_t ConstantTable::index_of(NodeId id) {
  // A closed table is shared between threads, and must only be read.
  if (is_closed_) return indices_.at(id);
  const auto [entry, is_new] = indices_.try_emplace(id, static_cast<std::uint32_t>(nodes_.size()));
  if (is_new) nodes_.push_back(id);
  return entry->second;
}

Program compile(Graph& graph, const Results& results, std::size_t dimension, ConstantTable& constants) {
  const Selector selector(graph, results, dimension, constants);
  Schedule schedule(graph, selector);
  std::vector<Operation> operations;
  const auto wanted =
      results.derivatives.first(std::min(results.wanted_derivatives, results.derivatives.size()));
  const auto add_derivative = [&](std::size_t i) {
    schedule.add(emit(results.derivatives[i], results.values.size() + i), operations);
  };
  for (std::size_t i = 0; i < results.values.size(); ++i) {
    schedule.add(emit(results.values[i], i), operations);
    // Right after its value, a derivative frees the registers that the two share.
    if (!results.repeated && i < wanted.size()) add_derivative(i);
  }
  if (results.repeated) schedule.hoist(wanted, operations);
  const std::size_t tail_start = operations.size();
  for (std::size_t i = 0; results.repeated && i < wanted.size(); ++i) add_derivative(i);

  Program program{.tail_start = tail_start,
                  .tangent_inputs = results.repeated ? dimension : 0,
                  .tangent_results = results.repeated ? results.derivatives.size() : 0};
  std::vector<std::uint32_t> maker(graph.size());
  for (const Operation& operation : operations) {
    if (operation.node) maker[*operation.node] = static_cast<std::uint32_t>(program.instructions.size());
    Instruction& instruction = program.instructions.emplace_back(operation.instruction);
    std::ranges::transform(operation.operands, instruction.sources.begin(),
                           [&](NodeId id) { return maker[id]; });
    if (instruction.code == Code::load_constant) instruction.position = constants.index_of(*operation.node);
  }
  return program;
}

}  // namespace dynasweep::equations
