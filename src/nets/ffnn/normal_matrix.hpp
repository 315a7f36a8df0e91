#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "dynasweep/nets/ffnn/network.hpp"
#include "nets/predictor/example_block.hpp"

namespace dynasweep::nets {

/// J'J of a network's outputs with respect to its weights, without J.
///
/// The derivative of output k by weight (unit i, input j) of a layer is signal(k, i) * input(j). So the part
/// of J'J that joins two layers is a sum over examples of (sum over k of signal(k, i) signal'(k, i')) times
/// (input(j) input'(j')): one matrix product of "unit pairs" and "input pairs". Within one layer both kinds
/// of pair are symmetric, and only half are formed. Between the last two layers the signals differ from
/// output to output only by the output weights, which come out of the sum.
class NormalMatrix {
 public:
  explicit NormalMatrix(const Architecture& architecture);

  /// Writes the lower triangle, in the layout of LeastSquaresProblem::linearise.
  void compute(std::span<const double> weights, const Dataset& data, const Examples& examples,
               std::span<double> lower, const StopFlag& stop = never_stop);

  /// About how many multiplications `compute` takes for one example.
  static double products_per_example(const Architecture& architecture);

 private:
  /// All pairs of a row from one run and a row from another.
  struct Pairs {
    Pairs(std::size_t first_row, std::size_t count, std::size_t other_row, std::size_t other_count);
    std::size_t index(std::size_t one, std::size_t other) const { return indices[one * others + other]; }

    std::size_t others;
    std::vector<std::array<std::uint32_t, 2>> rows;
    std::vector<std::uint32_t> indices;
  };

  /// The part of J'J between two layers.
  struct Part {
    std::size_t earlier;
    std::size_t later;
    Pairs units;
    Pairs inputs;
    /// How many outputs a unit pair is summed over.
    std::size_t terms;
    /// By unit pair, then input pair.
    std::vector<double> sums;
  };

  Part make_part(std::size_t earlier, std::size_t later) const;
  std::size_t signal_row(std::size_t layer, std::size_t output) const;
  void fill_signals(std::span<const double> weights, Strip* rows) const;
  void form_unit_pairs(const Part& part, std::size_t first, std::size_t count, std::size_t strips);
  void accumulate(Part& part, std::size_t strips, const StopFlag& stop);
  /// Where the sums of units i and i' are, and the factor that was taken out of them.
  std::pair<const double*, double> sums_of(const Part& part, std::span<const double> weights,
                                           std::size_t unit, std::size_t other) const;
  void scatter(const Part& part, std::span<const double> weights, std::span<double> lower) const;

  const Architecture& architecture_;
  std::size_t last_hidden_;
  /// After the network's own rows come the examples' weights, the last hidden layer's slopes, and the
  /// signals.
  std::size_t weight_row_;
  std::size_t slope_row_;
  std::vector<Part> parts_;
  ExampleBlock values_;
  ExampleBlock unit_pairs_;
  ExampleBlock input_pairs_;
};

}  // namespace dynasweep::nets
