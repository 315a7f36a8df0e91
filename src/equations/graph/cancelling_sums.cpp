#include "cancelling_sums.hpp"

#include <algorithm>

namespace dynasweep::equations {
namespace {

bool is_sum(const GraphNode& node) { return node.op == Op::add || node.op == Op::subtract; }

}  // namespace

CancellingSums::CancellingSums(Graph& graph, std::span<const NodeId> roots)
    : graph_(graph),
      may_have_pole_(containing(graph,
                                [](const GraphNode& node) {
                                  return node.varies != Varies::never &&
                                         (node.op == Op::divide || node.op == Op::power);
                                })),
      is_partial_sum_(graph.size()) {
  const std::vector<std::uint32_t> uses = graph.count_uses(roots);
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0 || !is_sum(graph[id])) continue;
    for (const NodeId operand : {graph[id].a, graph[id].b})
      is_partial_sum_[operand] = is_sum(graph[operand]) && uses[operand] == 1;
  }
}

std::vector<CancellingSums::Term> CancellingSums::terms_of(NodeId sum) const {
  // A sum that others use too is opened only this far, as each of them would go through it again.
  int shared_left = 16;
  struct Waiting {
    NodeId id;
    bool is_subtracted, is_shared;
  };
  std::vector<Term> terms;
  for (std::vector<Waiting> waiting{{sum, false, false}}; !waiting.empty();) {
    const auto [id, is_subtracted, is_within_shared] = waiting.back();
    waiting.pop_back();
    const GraphNode node = graph_[id];
    const bool is_shared = is_within_shared || (id != sum && !is_partial_sum_[id]);
    if (!is_sum(node) || !may_have_pole_[id] || regrouped_.contains(id) || (is_shared && --shared_left < 0)) {
      terms.push_back({id, is_subtracted});
      continue;
    }
    waiting.push_back({node.b, is_subtracted != (node.op == Op::subtract), is_shared});
    waiting.push_back({node.a, is_subtracted, is_shared});
  }
  return terms;
}

NodeId CancellingSums::with_sign(const Term& term) {
  return term.is_subtracted ? graph_.verbatim(Op::negate, term.node) : term.node;
}

/// The nearest term that cancels the pole on its own, or else all nearby terms with poles of its kind.
std::vector<CancellingSums::Partner> CancellingSums::partners_of(std::span<Term> terms, std::size_t index,
                                                                 const Expanded& own, Expander& expander) {
  // Looking only this far keeps the work for a long sum linear.
  constexpr std::size_t reach = 12;
  std::vector<Partner> partners;
  for (std::size_t distance = 1; distance <= reach; ++distance) {
    for (const std::size_t k : {index - distance, index + distance}) {
      if (k >= terms.size() || terms[k].is_taken || !may_have_pole_[terms[k].node]) continue;
      const Expanded other = expander.expand(with_sign(terms[k]));
      if (other.cofactor != own.cofactor || !expander.has_pole(other)) continue;
      const std::optional<Laurent> sum = own.series.plus(other.series);
      if (!sum) continue;
      if (!expander.has_pole({own.cofactor, *sum})) return {{k, other.series}};
      partners.push_back({k, other.series});
    }
  }
  return partners;
}

/// Takes the term at the index and its partners, if their sum has a weaker pole or none.
std::optional<CancellingSums::Part> CancellingSums::take_group(std::span<Term> terms, std::size_t index,
                                                               Expander& expander) {
  Expanded total = expander.expand(with_sign(terms[index]));
  if (!expander.has_pole(total)) return std::nullopt;
  const std::vector<Partner> partners = partners_of(terms, index, total, expander);
  int lowest_order = total.series.order;
  for (const Partner& partner : partners) {
    const std::optional<Laurent> sum = total.series.plus(partner.series);
    if (!sum) return std::nullopt;
    total.series = *sum;
    lowest_order = std::min(lowest_order, partner.series.order);
  }
  if (total.series.order == lowest_order) return std::nullopt;
  Part group{with_sign(terms[index]), expander.near_zero(total)};
  if (!group.series) return std::nullopt;
  terms[index].is_taken = true;
  for (const Partner& partner : partners) {
    group.node = graph_.verbatim(Op::add, group.node, with_sign(terms[partner.index]));
    terms[partner.index].is_taken = true;
  }
  return group;
}

std::vector<CancellingSums::Part> CancellingSums::parts_of(NodeId sum) {
  if (is_partial_sum_[sum] || !may_have_pole_[sum]) return {};
  std::vector<Term> terms = terms_of(sum);
  if (std::ranges::count_if(terms, [&](const Term& term) { return may_have_pole_[term.node]; }) < 2)
    return {};
  std::vector<Part> parts;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    if (!may_have_pole_[terms[index].node]) continue;
    for (Expander& expander : Expander::for_functions_in(graph_, terms[index].node)) {
      if (terms[index].is_taken) break;
      if (std::optional<Part> group = take_group(terms, index, expander)) parts.push_back(std::move(*group));
    }
  }
  if (parts.empty()) return {};
  regrouped_.insert(sum);
  for (const Term& term : terms) {
    if (!term.is_taken) parts.push_back({with_sign(term)});
  }
  return parts;
}

std::optional<NearZero> series_of_sum(Graph& graph, NodeId sum) {
  for (Expander& expander : Expander::for_functions_in(graph, sum)) {
    const Expanded expanded = expander.expand(sum);
    if (expanded.series.order > 0 || expanded.series.cancelled > 0) return expander.near_zero(expanded);
  }
  return std::nullopt;
}

}  // namespace dynasweep::equations
