#include "expansion.hpp"

#include <array>
#include <numbers>

namespace dynasweep::equations {
namespace {

/// Beyond this many, the code outgrows the caches and takes long to generate.
constexpr std::size_t most_expansions = 500;

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
constexpr bool has_fused_multiply_add = true;
#else
constexpr bool has_fused_multiply_add = false;
#endif

// Taylor series after Chebyshev economisation, lowest power first. Each is good to below 1e-16.
/// (sin r - r) / r^3 in powers of r^2, for |r| <= pi / 2.
constexpr std::array sine_series{-0.16666666666666666,   0.008333333333333316,    -0.00019841269841254988,
                                 2.755731921916633e-06,  -2.5052107617354543e-08, 1.605897733376295e-10,
                                 -7.643970924523278e-13, 2.7314520351307035e-15};
/// (cos r - 1) / r^2 in powers of r^2, for |r| <= pi / 2.
constexpr std::array cosine_series{-0.5,
                                   0.04166666666666634,
                                   -0.0013888888888860737,
                                   2.48015872924527e-05,
                                   -2.755731776807136e-07,
                                   2.08766309120475e-09,
                                   -1.1464691200889977e-11,
                                   4.627691212657224e-14};
/// (exp r - 1 - r) / r^2 in powers of r, for |r| <= ln 2 / 2.
constexpr std::array exponential_series{0.5000000000000001,     0.1666666666666667,    0.04166666666662416,
                                        0.008333333333326141,   0.0013888888917198588, 0.00019841269874802173,
                                        2.4801521319879672e-05, 2.755725542387984e-06, 2.762007691611333e-07,
                                        2.510520706464424e-08};

/// A number as the sum of two doubles.
struct Period {
  double high;
  double low;
};
constexpr Period half_turn{std::numbers::pi, 1.2246467991473532e-16};
constexpr Period doubling{std::numbers::ln2, 2.3190468138462996e-17};

/// Every operation is verbatim, since the rounding of each one matters.
class Expander {
 public:
  explicit Expander(Graph& graph) : graph_(graph) {}

  NodeId sine(NodeId x) {
    const auto [count, r] = reduce(x, half_turn, 0);
    const NodeId square = times(r, r);
    return graph_.verbatim(Op::negate_if_odd,
                           plus(r, times(times(r, square), polynomial(sine_series, square))), count);
  }

  NodeId cosine(NodeId x) {
    const auto [count, r] = reduce(x, half_turn, 0);
    const NodeId square = times(r, r);
    return graph_.verbatim(Op::negate_if_odd,
                           plus(number(1), times(square, polynomial(cosine_series, square))), count);
  }

  NodeId exponential(NodeId x) {
    // At these ends the exponent's field is that of 0 and of infinity.
    constexpr double exponent_bias = 1023;
    const NodeId bounded =
        graph_.verbatim(Op::at_most, number(710), graph_.verbatim(Op::at_least, number(-709), x));
    const auto [count, r] = reduce(bounded, doubling, exponent_bias);
    const NodeId slope = plus(number(1), times(r, polynomial(exponential_series, r)));
    return times(plus(number(1), times(r, slope)), graph_.verbatim(Op::power_of_two, count));
  }

  /// For a constant exponent. Powers of one base share its logarithm.
  NodeId power(NodeId base, NodeId exponent) {
    const NodeId logarithm = graph_.verbatim(Op::log, graph_.verbatim(Op::abs, base));
    const NodeId size = exponential(
        graph_.verbatim(Op::keep_if, times(exponent, logarithm), graph_.verbatim(Op::abs, exponent)));
    // 1, -1 or NaN.
    const NodeId sign_if_negative = graph_.verbatim(Op::power, number(-1), exponent);
    const NodeId flip =
        graph_.verbatim(Op::keep_if, minus(sign_if_negative, number(1)), minus(number(0), base));
    return times(size, plus(number(1), flip));
  }

 private:
  struct Reduced {
    /// Holds the number of periods, plus the offset, in its lowest bits.
    NodeId count;
    NodeId remainder;
  };

  NodeId number(double value) { return graph_.number(value); }
  NodeId plus(NodeId a, NodeId b) { return graph_.verbatim(Op::add, a, b); }
  NodeId minus(NodeId a, NodeId b) { return graph_.verbatim(Op::subtract, a, b); }
  NodeId times(NodeId a, NodeId b) { return graph_.verbatim(Op::multiply, a, b); }

  /// Cody and Waite's reduction. The products are exact, because the compiler fuses each with its difference.
  Reduced reduce(NodeId x, const Period& period, double offset) {
    // Doubles of this size are whole numbers, so adding it rounds.
    const NodeId shift = number(0x1.8p52 + offset);
    const NodeId count = plus(shift, times(number(1 / period.high), x));
    const NodeId periods = minus(count, shift);
    return {count, minus(minus(x, times(number(period.high), periods)), times(number(period.low), periods))};
  }

  NodeId polynomial(std::span<const double> coefficients, NodeId x) {
    NodeId sum = number(coefficients.back());
    for (std::size_t i = coefficients.size() - 1; i-- > 0;)
      sum = plus(number(coefficients[i]), times(sum, x));
    return sum;
  }

  Graph& graph_;
};

}  // namespace

bool expansion_pays(const Graph& graph) {
  std::size_t functions = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    functions += op == Op::sin || op == Op::cos || op == Op::exp || op == Op::power ? 1 : 0;
  }
  return has_fused_multiply_add && functions > 0 && functions <= most_expansions;
}

NodeIds expand_functions(Graph& graph, std::span<const NodeId> roots) {
  Expander expander(graph);
  return rewrite(graph, roots, [&](NodeId id, NodeId a, NodeId b) {
    const GraphNode node = graph[id];
    if (node.is_constant() || operand_count(node.op) == 0) return id;
    if (node.op == Op::sin) return expander.sine(a);
    if (node.op == Op::cos) return expander.cosine(a);
    if (node.op == Op::power && graph[node.b].is_constant()) return expander.power(a, b);
    return node.op == Op::exp ? expander.exponential(a) : graph.verbatim(node.op, a, b);
  });
}

}  // namespace dynasweep::equations
