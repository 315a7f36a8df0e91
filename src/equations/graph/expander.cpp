#include "expander.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::equations {
namespace {

/// What lies beyond this many nodes is not looked into, which bounds the work for each expression.
constexpr int most_visits = 64;
constexpr int highest_power = 16;

/// The value of a short expression of numbers alone, such as 2/sqrt(pi). NaN for any other.
double number_in(const Graph& graph, NodeId id, int depth = 4) {
  const GraphNode node = graph[id];
  if (node.op == Op::number) return node.number;
  if (node.varies != Varies::never || depth == 0) return NAN;
  return apply(node.op, number_in(graph, node.a, depth - 1), number_in(graph, node.b, depth - 1));
}

Expanded constant(long double value) { return {{}, Laurent::monomial(value, 0)}; }

Powers times_power(Powers powers, const Powers& other, int exponent) {
  for (const auto& [id, power] : other) powers[id] += exponent * power;
  std::erase_if(powers, [](const auto& factor) { return factor.second == 0; });
  return powers;
}

Expanded times_power(Expanded product, const Expanded& other, int exponent = 1) {
  const Laurent factor = exponent < 0 ? other.series.reciprocal() : other.series;
  for (int k = 0; k < std::abs(exponent); ++k) product.series = product.series.times(factor);
  product.cofactor = times_power(std::move(product.cofactor), other.cofactor, exponent);
  return product;
}

bool has_low_powers(const Expanded& expression) {
  const auto is_low = [](const auto& factor) { return std::abs(factor.second) <= highest_power; };
  return std::abs(expression.series.order) <= highest_power &&
         std::ranges::all_of(expression.cofactor, is_low);
}

}  // namespace

std::vector<Expander> Expander::for_functions_in(Graph& graph, NodeId id) {
  constexpr std::size_t most_functions = 3;
  std::vector<Expander> found;
  NodeIds queue{id};
  for (std::size_t next = 0; next < queue.size() && next < most_visits; ++next) {
    const GraphNode node = graph[queue[next]];
    if (node.varies == Varies::never || operand_count(node.op) == 0) continue;
    for (const NodeId operand : {node.a, node.b}) {
      if (std::ranges::count(queue, operand) == 0) queue.push_back(operand);
    }
    const std::optional<double> centre = centre_of(node.op);
    if (!centre) continue;
    LinearForm offset = LinearForm::of(graph, node.a);
    offset.offset -= *centre;
    Expander expander(graph, *centre == 0 ? node.a : offset.build(graph));
    if (expander.pivot_) found.push_back(std::move(expander));
    if (found.size() == most_functions) break;
  }
  return found;
}

Expander::Expander(Graph& graph, NodeId argument) : graph_(graph), u_(argument) {
  const Expanded product = expand(argument);
  factors_of_u_ = product.cofactor;
  weight_ = product.series.coefficients[0];
  // An argument such as -x^2/2 is expanded in its root.
  if (std::ranges::all_of(factors_of_u_, [](const auto& factor) { return factor.second % 2 == 0; })) {
    for (auto& [id, power] : factors_of_u_) power /= 2;
    const double root = std::sqrt(std::abs(static_cast<double>(weight_)));
    u_ = graph.multiply(graph.number(root), build(factors_of_u_));
    weight_ = root;
  }
  for (const Atom& atom : atoms_) {
    const auto factor = factors_of_u_.find(atom.node);
    if (factor == factors_of_u_.end() || std::abs(factor->second) != 1) continue;
    if (pivot_ && !graph[pivot_->node].is_constant()) break;
    pivot_ = atom;
    // u over its own factors is 1. Multiplying or dividing the pivot by that takes the pivot out.
    const Expanded one{times_power({}, factors_of_u_, -1), Laurent::monomial(1 / weight_, 1)};
    pivot_value_ = times_power({{{atom.node, 1}}, Laurent::monomial(1, 0)}, one, factor->second);
  }
}

Expanded Expander::expand(NodeId id) {
  visits_left_ = most_visits;
  return visit(id);
}

Expanded Expander::visit(NodeId id) {
  if (const double value = number_in(graph_, id); std::isnormal(value)) return constant(value);
  const LinearForm form = LinearForm::of(graph_, id);
  const auto is_factor_of_u = [&](const Atom& atom) {
    return factors_of_u_.contains(atom.node) && form.multiple_of(atom.form);
  };
  if (--visits_left_ < 0 || std::ranges::any_of(atoms_, is_factor_of_u)) return as_atom(id, form);
  const std::optional<Expanded> parts = take_apart(id, form);
  return parts && has_low_powers(*parts) ? *parts : as_atom(id, form);
}

std::optional<Expanded> Expander::take_apart(NodeId id, const LinearForm& form) {
  const GraphNode node = graph_[id];
  const bool is_one_term = form.weights.size() == 1 && form.offset == 0;
  if (!form.weights.contains(id)) return pivot_ || is_one_term ? sum_of(form) : std::nullopt;
  if (node.op == Op::multiply || node.op == Op::divide) {
    const Expanded first = visit(node.a);
    return times_power(first, visit(node.b), node.op == Op::divide ? -1 : 1);
  }
  if (node.op == Op::power) {
    const double exponent = number_in(graph_, node.b);
    if (exponent != std::floor(exponent) || std::abs(exponent) > highest_power) return std::nullopt;
    return times_power(constant(1), visit(node.a), static_cast<int>(exponent));
  }
  if (!pivot_) return std::nullopt;
  // The x beside log(x) is u + 1.
  if (pivot_->form.weights.size() == 1 && pivot_->form.weights.contains(id)) return sum_of(form);
  if (!centre_of(node.op)) return std::nullopt;
  const Expanded argument = visit(node.a);
  const std::optional<Laurent> series =
      argument.cofactor.empty() ? argument.series.passed_to(node.op) : std::nullopt;
  return series ? std::optional(Expanded{{}, *series}) : std::nullopt;
}

/// Missing unless all terms have the same cofactor.
std::optional<Expanded> Expander::sum_of(LinearForm form) {
  std::vector<Expanded> terms;
  // A pivot that is itself a sum has been spread among the terms.
  if (pivot_ && !pivot_->form.weights.empty()) {
    const auto [first, weight] = *pivot_->form.weights.begin();
    if (const auto term = form.weights.find(first); term != form.weights.end()) {
      const double multiple = term->second / weight;
      terms.push_back(times_power(constant(multiple), pivot_value_));
      form = form.plus(-multiple, pivot_->form);
    }
  }
  if (form.offset != 0) terms.push_back(constant(form.offset));
  for (const auto& [id, weight] : form.weights) terms.push_back(times_power(constant(weight), visit(id)));
  if (terms.empty()) return std::nullopt;
  Expanded sum = terms.front();
  for (const Expanded& term : std::span(terms).subspan(1)) {
    const std::optional<Laurent> series = sum.series.plus(term.series);
    if (!series || term.cofactor != sum.cofactor) return std::nullopt;
    sum.series = *series;
  }
  return sum;
}

Expanded Expander::as_atom(NodeId id, const LinearForm& form) {
  for (const Atom& atom : atoms_) {
    const std::optional<double> multiple = atom.node == id ? 1 : form.multiple_of(atom.form);
    if (!multiple) continue;
    if (pivot_ && atom.node == pivot_->node) return times_power(constant(*multiple), pivot_value_);
    return {{{atom.node, 1}}, Laurent::monomial(*multiple, 0)};
  }
  atoms_.push_back({id, form});
  return {{{id, 1}}, Laurent::monomial(1, 0)};
}

/// With the power of u written out in its factors.
Powers Expander::leading_term(const Expanded& expression) const {
  return times_power(expression.cofactor, factors_of_u_, expression.series.order);
}

bool Expander::has_pole(const Expanded& expression) const {
  return std::ranges::any_of(leading_term(expression), [&](const auto& factor) {
    const auto in_u = factors_of_u_.find(factor.first);
    return factor.second < 0 && in_u != factors_of_u_.end() && in_u->second > 0;
  });
}

std::optional<NearZero> Expander::near_zero(const Expanded& expression) const {
  const std::optional<Polynomial> polynomial = Polynomial::of(expression.series);
  if (!polynomial) return std::nullopt;
  Powers lead, scale;
  for (const auto& factor : leading_term(expression))
    (factors_of_u_.contains(factor.first) ? lead : scale).insert(factor);
  // The factors of u leave out its number.
  const NodeId weight = graph_.number(static_cast<double>(std::pow(weight_, expression.series.order)));
  return NearZero{u_, build(lead), graph_.multiply(weight, build(scale)), *polynomial};
}

NodeId Expander::build(const Powers& powers) const {
  NodeId product = graph_.number(1);
  for (const auto& [id, power] : powers) {
    for (int k = 0; k < std::abs(power); ++k) {
      const bool is_first = power > 0 && graph_.is(product, 1);
      product = is_first ? id : graph_.verbatim(power > 0 ? Op::multiply : Op::divide, product, id);
    }
  }
  return product;
}

}  // namespace dynasweep::equations
