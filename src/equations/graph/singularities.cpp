#include "singularities.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>

#include "linear_form.hpp"

namespace dynasweep::equations {
namespace {

/// Below this argument a series is used. Above it, exp(u) - 1 loses at most four bits.
constexpr double series_radius = 1.0 / 16;

/// A function f with f(0) = 0. For `exp` that is exp(u) - 1, and for `log` it is log(1 + u).
struct Series {
  Op op;
  bool is_odd;
  /// Of f(u) / u, in powers of u, or of u^2 for an odd function; good to 1e-17 within the radius.
  std::vector<double> coefficients;
};

const Series* series_of(Op op) {
  constexpr double erf_slope = 2 * std::numbers::inv_sqrtpi;
  // clang-format off
  static const std::vector<Series> all{
      {Op::exp, false, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880}},
      {Op::log, false, {1, -1. / 2, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7, -1. / 8, 1. / 9, -1. / 10, 1. / 11,
                        -1. / 12, 1. / 13}},
      {Op::sin, true, {1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880}},
      {Op::sinh, true, {1, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880}},
      {Op::tan, true, {1, 1. / 3, 2. / 15, 17. / 315, 62. / 2835, 1382. / 155925, 21844. / 6081075}},
      {Op::tanh, true, {1, -1. / 3, 2. / 15, -17. / 315, 62. / 2835, -1382. / 155925, 21844. / 6081075}},
      {Op::atan, true, {1, -1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13}},
      {Op::atanh, true, {1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13}},
      {Op::asin, true, {1, 1. / 6, 3. / 40, 5. / 112, 35. / 1152, 63. / 2816, 231. / 13312}},
      {Op::asinh, true, {1, -1. / 6, 3. / 40, -5. / 112, 35. / 1152, -63. / 2816, 231. / 13312}},
      {Op::erf, true, {erf_slope, -erf_slope / 3, erf_slope / 10, -erf_slope / 42, erf_slope / 216,
                       -erf_slope / 1320}}};
  // clang-format on
  for (const Series& series : all) {
    if (series.op == op) return &series;
  }
  return nullptr;
}

/// f(u), which is zero wherever u is.
struct Vanishing {
  const Series* series;
  NodeId argument;
  /// As it was written.
  NodeId value;
};

struct Factor {
  NodeId node;
  bool divides;
};
using Factors = std::vector<Factor>;

class Remover {
 public:
  explicit Remover(Graph& graph) : graph_(graph) {}

  NodeId operator()(NodeId id, NodeId a, NodeId b) {
    const Op op = graph_[id].op;
    if (operand_count(op) == 0) return id;
    const NodeId written = graph_.verbatim(op, a, b);
    if (op == Op::add || op == Op::subtract) return accurate_difference(written);
    if (op == Op::log) return accurate_logarithm(written);
    return op == Op::multiply || op == Op::divide ? reduced_fraction(written) : written;
  }

 private:
  NodeId number(double value) { return graph_.number(value); }
  NodeId times(NodeId a, NodeId b) { return graph_.verbatim(Op::multiply, a, b); }
  NodeId over(NodeId a, NodeId b) { return graph_.verbatim(Op::divide, a, b); }

  NodeId polynomial(const Vanishing& f) {
    const NodeId x = f.series->is_odd ? times(f.argument, f.argument) : f.argument;
    const std::vector<double>& coefficients = f.series->coefficients;
    NodeId sum = number(coefficients.back());
    for (std::size_t i = coefficients.size() - 1; i-- > 0;) {
      sum = times(sum, x);
      sum = graph_.add(number(coefficients[i]), sum);
    }
    return sum;
  }

  NodeId near_zero_or_else(const Vanishing& f, NodeId near, NodeId far) {
    const NodeId square = times(f.argument, f.argument);
    return graph_.choose(graph_.subtract(number(series_radius * series_radius), square), near, far);
  }

  NodeId accurate(const Vanishing& f) {
    const NodeId result = near_zero_or_else(f, times(f.argument, polynomial(f)), f.value);
    made_.try_emplace(result, f);
    return result;
  }

  /// f(u) / u
  NodeId relative(const Vanishing& f) {
    const NodeId near = polynomial(f);
    return near_zero_or_else(f, near, over(f.value, f.argument));
  }

  /// Multiples of exp(u) - 1, cos(u) - 1 and cosh(u) - 1.
  NodeId accurate_difference(NodeId sum) {
    const LinearForm form = LinearForm::of(graph_, sum);
    if (form.weights.size() != 1 || form.weights.begin()->second != -form.offset) return sum;
    const auto [id, weight] = *form.weights.begin();
    const GraphNode function = graph_[id];
    if (function.op == Op::exp) {
      const NodeId value = accurate({series_of(Op::exp), function.a, graph_.subtract(id, number(1))});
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
    const NodeId value = accurate({series_of(Op::log), u, logarithm});
    if (graph_[u].op != Op::exp) return value;
    constexpr double one_is_lost_from = 45;
    return graph_.choose(graph_.subtract(graph_[u].a, number(one_is_lost_from)), graph_[u].a, value);
  }

  std::optional<Vanishing> as_vanishing(NodeId id) {
    if (const auto made = made_.find(id); made != made_.end()) return made->second;
    const GraphNode node = graph_[id];
    if (node.op == Op::log) return Vanishing{series_of(Op::log), graph_.subtract(node.a, number(1)), id};
    const Series* series = series_of(node.op);
    return series != nullptr && series->is_odd ? std::optional(Vanishing{series, node.a, id}) : std::nullopt;
  }

  /// Appends the node's factors. What is left of a long product stays one factor.
  void split(NodeId id, bool divides, Factors& factors, int depth = 0) {
    constexpr int deepest = 12;
    constexpr std::size_t most_factors = 24;
    constexpr double highest_power = 4;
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

  /// Writes a factor f(u) as u times f(u) / u, if it is one.
  bool open(Factors& factors, std::size_t index) {
    const std::optional<Vanishing> f = as_vanishing(factors[index].node);
    if (!f) return false;
    factors[index].node = relative(*f);
    split(f->argument, factors[index].divides, factors);
    return true;
  }

  /// Whether u of a factor f(u) has a factor in common with the other side, or with such a u there.
  bool is_worth_opening(const Factors& factors, std::size_t index, bool by_parameters) {
    const std::optional<Vanishing> f = as_vanishing(factors[index].node);
    if (!f) return false;
    const bool divides = factors[index].divides;
    Factors others;
    for (const Factor& other : factors) {
      if (other.divides == divides) continue;
      const std::optional<Vanishing> g = as_vanishing(other.node);
      others.push_back(other);
      if (g) split(g->argument, other.divides, others);
    }
    for (const Factor& own : factors_of(f->argument, divides)) {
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
    return tame_infinities(factors) || cancelled ? product_of(factors) : product;
  }

  Graph& graph_;
  /// The accurate forms, by the node that stands for each.
  std::map<NodeId, Vanishing> made_;
};

}  // namespace

NodeIds remove_singularities(Graph& graph, std::span<const NodeId> roots) {
  return rewrite(graph, roots, Remover(graph));
}

}  // namespace dynasweep::equations
