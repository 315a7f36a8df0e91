#include "singularities.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>

#include "cancelling_sums.hpp"

namespace dynasweep::equations {
namespace {

/// An expression with its series about a place where it vanishes or cancels.
struct Vanishing : NearZero {
  /// As it was written.
  NodeId value;
};

struct Factor {
  NodeId node;
  bool divides;

  bool operator==(const Factor&) const = default;
};
using Factors = std::vector<Factor>;

class Remover {
 public:
  Remover(Graph& graph, std::span<const NodeId> roots) : graph_(graph), sums_(graph, roots) {}

  NodeId operator()(NodeId id, NodeId a, NodeId b) { return images_[id] = replacement(id, a, b); }

 private:
  NodeId number(double value) { return graph_.number(value); }
  NodeId times(NodeId a, NodeId b) { return graph_.verbatim(Op::multiply, a, b); }
  NodeId over(NodeId a, NodeId b) { return graph_.verbatim(Op::divide, a, b); }

  NodeId replacement(NodeId id, NodeId a, NodeId b) {
    const Op op = graph_[id].op;
    if (operand_count(op) == 0) return id;
    const NodeId written = graph_.verbatim(op, a, b);
    if (op == Op::log) return accurate_logarithm(written);
    if (op == Op::multiply || op == Op::divide) return reduced_fraction(written);
    if (op != Op::add && op != Op::subtract) return written;
    const std::vector<CancellingSums::Part> parts = sums_.parts_of(id);
    const NodeId sum = parts.empty() ? accurate_difference(written) : accurate_sum(parts);
    written_sums_.try_emplace(sum, id);
    return sum;
  }

  /// The replacement of a written node, or of a short expression of such nodes.
  NodeId image(NodeId id) {
    if (const auto known = images_.find(id); known != images_.end()) return known->second;
    const GraphNode node = graph_[id];
    if (operand_count(node.op) == 0) return id;
    const NodeId a = image(node.a);
    return images_[id] = graph_.verbatim(node.op, a, image(node.b));
  }

  Vanishing image(const NearZero& series, NodeId value) {
    return {{image(series.u), image(series.lead), image(series.scale), series.polynomial}, value};
  }

  /// `value` is the function's change from its centre to u beyond that.
  Vanishing change_of(Op function, NodeId u, NodeId value) {
    return {{u, u, number(1), Polynomial::of(Laurent::change_of(function)).value()}, value};
  }

  NodeId scaled_polynomial(const Vanishing& f) {
    const NodeId x = f.polynomial.is_even ? times(f.u, f.u) : f.u;
    const std::vector<double>& coefficients = f.polynomial.coefficients;
    NodeId sum = number(coefficients.back());
    for (std::size_t i = coefficients.size() - 1; i-- > 0;) {
      sum = times(sum, x);
      sum = graph_.add(number(coefficients[i]), sum);
    }
    return graph_.multiply(f.scale, sum);
  }

  NodeId near_zero_or_else(const Vanishing& f, NodeId near, NodeId far) {
    const NodeId square = times(f.u, f.u);
    const double radius = f.polynomial.radius;
    return graph_.choose(graph_.subtract(number(radius * radius), square), near, far);
  }

  NodeId accurate(const Vanishing& f) {
    const NodeId result = near_zero_or_else(f, times(f.lead, scaled_polynomial(f)), f.value);
    made_.try_emplace(result, f);
    return result;
  }

  /// The expression over its lead.
  NodeId relative(const Vanishing& f) {
    const NodeId near = scaled_polynomial(f);
    return near_zero_or_else(f, near, over(f.value, f.lead));
  }

  NodeId accurate_sum(const std::vector<CancellingSums::Part>& parts) {
    NodeId sum = number(0);
    for (const auto& [node, series] : parts)
      sum = graph_.add(sum, series ? accurate(image(*series, image(node))) : image(node));
    return sum;
  }

  /// Multiples of exp(u) - 1, cos(u) - 1 and cosh(u) - 1.
  NodeId accurate_difference(NodeId sum) {
    const LinearForm form = LinearForm::of(graph_, sum);
    if (form.weights.size() != 1 || form.weights.begin()->second != -form.offset) return sum;
    const auto [id, weight] = *form.weights.begin();
    const GraphNode function = graph_[id];
    if (function.op == Op::exp) {
      const NodeId value = accurate(change_of(Op::exp, function.a, graph_.subtract(id, number(1))));
      return times(number(weight), value);
    }
    if (function.op != Op::cos && function.op != Op::cosh) return sum;
    const bool circular = function.op == Op::cos;
    const NodeId half = graph_.verbatim(circular ? Op::sin : Op::sinh, times(number(0.5), function.a));
    const NodeId square = times(half, half);
    return times(number(circular ? -2 * weight : 2 * weight), square);
  }

  /// log(1 + u), also where u is an exponential that overflows.
  NodeId accurate_logarithm(NodeId logarithm) {
    LinearForm form = LinearForm::of(graph_, graph_[logarithm].a);
    if (form.offset != 1 || form.weights.empty()) return logarithm;
    form.offset = 0;
    const NodeId u = form.build(graph_);
    const NodeId value = accurate(change_of(Op::log, u, logarithm));
    if (graph_[u].op != Op::exp) return value;
    constexpr double one_is_lost_from = 45;
    return graph_.choose(graph_.subtract(graph_[u].a, number(one_is_lost_from)), graph_[u].a, value);
  }

  /// a - b as a product, with the factors that the two share and their denominators taken out.
  NodeId factored_difference(NodeId a, NodeId b) {
    Factors first, second = factors_of(b, false), outside;
    for (const Factor& factor : factors_of(a, false)) {
      const auto shared = std::ranges::find(second, factor);
      (shared == second.end() ? first : outside).push_back(factor);
      if (shared != second.end()) second.erase(shared);
    }
    Factors left, right;
    for (const Factor& factor : first) (factor.divides ? right : left).push_back({factor.node, false});
    for (const Factor& factor : second) (factor.divides ? left : right).push_back({factor.node, false});
    for (const Factors* side : {&first, &second})
      std::ranges::copy_if(*side, std::back_inserter(outside), &Factor::divides);
    const NodeId minuend = product_of(left);
    outside.push_back({graph_.verbatim(Op::subtract, minuend, product_of(right)), false});
    return product_of(outside);
  }

  /// exp(a) - exp(b) is exp(b) (exp(a - b) - 1), as in Bateman's function.
  std::optional<Vanishing> as_difference_of_exponentials(NodeId sum) {
    const LinearForm form = LinearForm::of(graph_, sum);
    if (form.weights.size() != 2 || form.offset != 0) return std::nullopt;
    const auto [first, weight] = *form.weights.begin();
    const auto [second, other_weight] = *form.weights.rbegin();
    if (graph_[first].op != Op::exp || graph_[second].op != Op::exp || other_weight != -weight)
      return std::nullopt;
    Vanishing f = change_of(Op::exp, factored_difference(graph_[first].a, graph_[second].a), sum);
    f.scale = times(number(weight), second);
    return f;
  }

  std::optional<Vanishing> find_vanishing(NodeId id) {
    if (const auto sum = written_sums_.find(id); sum != written_sums_.end()) {
      const std::optional<NearZero> series = series_of_sum(graph_, sum->second);
      return series ? image(*series, id) : as_difference_of_exponentials(id);
    }
    const GraphNode node = graph_[id];
    const std::optional<double> centre = centre_of(node.op);
    if (!centre || apply(node.op, *centre, *centre) != 0) return std::nullopt;
    return change_of(node.op, graph_.subtract(node.a, number(*centre)), id);
  }

  std::optional<Vanishing> as_vanishing(NodeId id) {
    if (const auto made = made_.find(id); made != made_.end()) return made->second;
    const auto [found, is_new] = found_.try_emplace(id);
    if (is_new) found->second = find_vanishing(id);
    return found->second;
  }

  /// Appends the node's factors. What is left of a long product stays one factor.
  void split(NodeId id, bool divides, Factors& factors, int depth = 0) {
    constexpr int deepest = 12;
    constexpr std::size_t most_factors = 24;
    constexpr double highest_power = 6;
    const GraphNode node = graph_[id];
    if (depth == deepest || factors.size() >= most_factors) return factors.push_back({id, divides});
    if (node.op == Op::multiply || node.op == Op::divide) {
      split(node.a, divides, factors, depth + 1);
      return split(node.b, divides != (node.op == Op::divide), factors, depth + 1);
    }
    if (node.op == Op::negate) {
      factors.push_back({number(-1), false});
      return split(node.a, divides, factors, depth + 1);
    }
    const LinearForm exponent = node.op == Op::power ? LinearForm::of(graph_, node.b) : LinearForm();
    const double count = std::abs(exponent.offset);
    if (!exponent.weights.empty() || count == 0 || count > highest_power || count != std::floor(count))
      return factors.push_back({id, divides});
    for (int k = 0; k < count; ++k) split(node.a, divides != (exponent.offset < 0), factors, depth + 1);
  }

  Factors factors_of(NodeId id, bool divides) {
    Factors factors;
    split(id, divides, factors);
    return factors;
  }

  /// The quotient, if the two vanish together: a number if they are proportional. With `by_parameters`, they
  /// may also differ by parameters, as V + a and V + b do, which vanish together where a equals b.
  std::optional<NodeId> quotient(NodeId upper, NodeId lower, bool by_parameters) {
    const LinearForm above = LinearForm::of(graph_, upper), below = LinearForm::of(graph_, lower);
    if (const std::optional<double> factor = above.multiple_of(below)) return number(*factor);
    if (!by_parameters) return std::nullopt;
    const auto varies = [&](const auto& term) { return !graph_[term.first].is_constant(); };
    const auto lead = std::ranges::find_if(below.weights, varies);
    if (lead == below.weights.end() || !above.weights.contains(lead->first)) return std::nullopt;
    const double factor = above.weights.at(lead->first) / lead->second;
    const LinearForm rest = above.plus(-factor, below);
    if (rest.weights.empty() || std::ranges::any_of(rest.weights, varies)) return std::nullopt;
    const NodeId gap = rest.build(graph_);
    const NodeId pole = over(gap, lower);
    const NodeId unless_equal = graph_.make(Op::keep_if, pole, graph_.make(Op::abs, gap));
    return graph_.add(number(factor), unless_equal);
  }

  /// Replaces one pair of factors that vanish together, from either side of the bar, by their quotient.
  bool cancel_pair(Factors& factors, bool by_parameters) {
    for (Factor& upper : factors) {
      for (auto lower = factors.begin(); !upper.divides && lower != factors.end(); ++lower) {
        if (!lower->divides) continue;
        if (const std::optional<NodeId> ratio = quotient(upper.node, lower->node, by_parameters)) {
          upper.node = *ratio;
          factors.erase(lower);
          return true;
        }
      }
    }
    return false;
  }

  /// Writes a factor that vanishes as its lead times the rest: f(u) as u times f(u) / u.
  bool open(Factors& factors, std::size_t index) {
    const std::optional<Vanishing> f = as_vanishing(factors[index].node);
    if (!f) return false;
    factors[index].node = relative(*f);
    split(f->lead, factors[index].divides, factors);
    return true;
  }

  /// Whether a factor's lead has a factor in common with the other side, or with a lead there.
  bool is_worth_opening(const Factors& factors, std::size_t index, bool by_parameters) {
    const bool divides = factors[index].divides;
    if (std::ranges::count(factors, !divides, &Factor::divides) == 0) return false;
    const std::optional<Vanishing> f = as_vanishing(factors[index].node);
    if (!f) return false;
    Factors others;
    for (const Factor& other : factors) {
      if (other.divides == divides) continue;
      const std::optional<Vanishing> g = as_vanishing(other.node);
      others.push_back(other);
      if (g) split(g->lead, other.divides, others);
    }
    for (const Factor& own : factors_of(f->lead, divides)) {
      for (const Factor& other : others) {
        if (own.divides == divides && other.divides != divides &&
            quotient(other.node, own.node, by_parameters))
          return true;
      }
    }
    return false;
  }

  bool cancel_all(Factors& factors) {
    bool changed = false;
    for (const bool by_parameters : {false, true}) {
      while (cancel_pair(factors, false)) changed = true;
      for (std::size_t index = 0; index < factors.size(); ++index) {
        // Only a rate of Hodgkin and Huxley's kind is likely to have one value under two names.
        const bool is_rate = factors[index].divides && made_.contains(factors[index].node);
        if ((by_parameters && !is_rate) || !is_worth_opening(factors, index, by_parameters)) continue;
        changed = open(factors, index);
        if (by_parameters) cancel_pair(factors, true);
      }
    }
    return changed;
  }

  /// x log(x) at 0, and exp(u) / (c + exp(u)) where the exponential overflows.
  bool tame_infinities(Factors& factors) {
    constexpr double negligible = 1e-300;
    for (Factor& upper : factors) {
      const GraphNode function = graph_[upper.node];
      if (upper.divides || (function.op != Op::log && function.op != Op::exp)) continue;
      for (Factor& other : factors) {
        const GraphNode sum = graph_[other.node];
        if (function.op == Op::exp && other.divides && sum.op == Op::add &&
            (sum.a == upper.node || sum.b == upper.node)) {
          const NodeId rest = over(sum.a == upper.node ? sum.b : sum.a, upper.node);
          upper.node = number(1);
          other.node = graph_.add(upper.node, rest);
          return true;
        }
        const auto is_other = [&](const Factor& inner) { return !inner.divides && inner.node == other.node; };
        if (function.op != Op::log || other.divides || graph_[other.node].is_constant()) continue;
        const bool vanishes = std::ranges::any_of(factors_of(function.a, false), is_other);
        const bool grows = std::ranges::any_of(factors_of(function.a, true), is_other);
        if (!vanishes && !grows) continue;
        const NodeId argument = vanishes ? function.a : reciprocal_of(function.a);
        const NodeId logarithm = graph_.verbatim(Op::log, graph_.add(argument, number(negligible)));
        upper.node = vanishes ? logarithm : graph_.verbatim(Op::negate, logarithm);
        return true;
      }
    }
    return false;
  }

  /// Hill's x^n/(K^n + x^n) in units of K, as the powers of both can lie beyond the range of doubles.
  bool scale_hill_function(Factors& factors) {
    for (Factor& lower : factors) {
      const GraphNode sum = graph_[lower.node];
      if (!lower.divides || sum.op != Op::add) continue;
      const bool constant_first = graph_[sum.a].is_constant();
      const NodeId fixed = constant_first ? sum.a : sum.b, varying = constant_first ? sum.b : sum.a;
      const GraphNode half = graph_[fixed], power = graph_[varying];
      if (half.op != Op::power || power.op != Op::power || half.b != power.b || !half.is_constant()) continue;
      const auto upper = std::ranges::find_if(factors, [&](const Factor& factor) {
        return !factor.divides && (factor.node == fixed || factor.node == varying);
      });
      // Low powers are products, and keep well within the range.
      constexpr double lowest_exponent = 7;
      if (upper == factors.end() ||
          (graph_[half.b].op == Op::number && graph_[half.b].number < lowest_exponent))
        continue;
      const NodeId size = graph_.verbatim(Op::abs, half.a), unit = graph_.choose(size, size, number(1));
      const auto scaled = [&](NodeId id) {
        return graph_.verbatim(Op::power, over(graph_[id].a, unit), half.b);
      };
      upper->node = scaled(upper->node);
      const NodeId first = scaled(fixed);
      lower.node = graph_.verbatim(Op::add, first, scaled(varying));
      return true;
    }
    return false;
  }

  NodeId product_of(const Factors& factors) {
    NodeId upper = number(1), lower = upper;
    for (const Factor& factor : factors) {
      NodeId& side = factor.divides ? lower : upper;
      side = graph_.is(side, 1) ? factor.node : times(side, factor.node);
    }
    return graph_.is(lower, 1) ? upper : over(upper, lower);
  }

  NodeId reciprocal_of(NodeId id) { return product_of(factors_of(id, true)); }

  NodeId reduced_fraction(NodeId product) {
    Factors factors = factors_of(product, false);
    const bool cancelled = cancel_all(factors);
    const bool scaled = scale_hill_function(factors);
    if (tame_infinities(factors) || scaled || cancelled) return product_of(factors);
    return graph_[product].op == Op::divide ? divided_first(product) : product;
  }

  /// x*y/(x + y) as x*(y/(x + y)), since the product underflows long before the result does.
  NodeId divided_first(NodeId fraction) {
    const GraphNode node = graph_[fraction], upper = graph_[node.a];
    const LinearForm lower = LinearForm::of(graph_, node.b);
    const auto is_constant = [&](const auto& term) { return graph_[term.first].is_constant(); };
    const bool can_vanish =
        lower.offset == 0 && lower.weights.size() > 1 && std::ranges::none_of(lower.weights, is_constant);
    if (!can_vanish || upper.op != Op::multiply || graph_[upper.a].is_constant() ||
        graph_[upper.b].is_constant())
      return fraction;
    return times(upper.a, over(upper.b, node.b));
  }

  Graph& graph_;
  CancellingSums sums_;
  /// The replacement of each written node, and the written sum behind each replacement of one.
  std::map<NodeId, NodeId> images_, written_sums_;
  /// The accurate forms, by the node that stands for each.
  std::map<NodeId, Vanishing> made_;
  /// The factors of fractions that have been looked at. These keep their form unless they cancel.
  std::map<NodeId, std::optional<Vanishing>> found_;
};

}  // namespace

NodeIds remove_singularities(Graph& graph, std::span<const NodeId> roots) {
  return rewrite(graph, roots, Remover(graph, roots));
}

}  // namespace dynasweep::equations
