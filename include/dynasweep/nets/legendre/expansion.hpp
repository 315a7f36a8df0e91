#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"
#include "dynasweep/nets/predictor/effort.hpp"

namespace dynasweep::nets {

/// An earlier term times the Legendre polynomial of one input. Term 0 is the constant 1.
struct Term {
  std::size_t parent = 0;
  std::size_t input = 0;
  std::size_t degree = 0;
};

/// A weighted sum of all products of Legendre polynomials of the inputs, up to a total degree.
class Expansion final : public Regressor {
 public:
  /// With all weights 0.
  Expansion(std::size_t inputs, std::size_t degree, std::size_t outputs);

  /// A double, since it can be astronomical.
  static double term_count(std::size_t inputs, std::size_t degree);

  const std::vector<Term>& terms() const { return terms_; }
  /// Fills in the terms' values from the inputs in the first rows, and returns them.
  Strip* expand(Strip* rows) const;
  std::size_t term_row() const { return inputs_ * degree_; }

  std::size_t scratch_rows() const override { return term_row() + terms_.size() + outputs_; }
  const Strip* evaluate(Strip* rows) const override;

  /// Output after output, one for each term.
  std::vector<double> weights;

 private:
  std::size_t inputs_;
  std::size_t degree_;
  std::size_t outputs_;
  std::vector<Term> terms_;
};

struct ExpansionFit {
  Expansion expansion;
  /// The penalty on the squared weights, for each example.
  double ridge = 0;
};

/// Ridge least squares on the training part. Without a ridge, tries the powers of ten and keeps the best on
/// validation. A ridge that rounding would swamp is raised until the fit is well defined.
ExpansionFit fit_expansion(const Dataset& data, std::size_t degree, std::optional<double> ridge,
                           const StopFlag& stop = never_stop);

Effort expansion_effort(double terms, std::size_t outputs, std::size_t examples, bool searches_ridge);

}  // namespace dynasweep::nets
