#pragma once

#include <cstddef>
#include <span>

#include "dynasweep/core/schema.hpp"

namespace dynasweep::report {

struct Range {
  double low = missing;
  double high = missing;
};

/// What a sample is too small to give is `missing`. Confidence intervals are at 95%.
struct SampleSummary {
  std::size_t count = 0;
  Range extremes;
  double median = missing;
  /// Interpolated linearly between order statistics, as NumPy does.
  Range quartiles;
  /// Between two order statistics, so it holds for any distribution. It takes six values.
  Range median_interval;
  double mean = missing;
  /// With n - 1 degrees of freedom.
  double deviation = missing;
  /// Student's.
  Range mean_interval;
};

// No sample may hold a NaN.
SampleSummary summarise(Numbers sample);
double quantile(Numbers sample, double fraction);
inline double median(Numbers sample) { return quantile(std::move(sample), 0.5); }

/// Wilson's 95% interval for a share.
Range share_interval(std::size_t hits, std::size_t trials);
/// The same where the trials are worth only this many independent ones.
Range share_interval(std::size_t hits, std::size_t trials, std::size_t independent);

/// An independent part of an estimate's squared standard error.
struct ErrorTerm {
  double variance = 0;
  double freedom = 1;
};

/// That of a sample's mean. The variance is missing for fewer than two values.
ErrorTerm error_of_mean(std::span<const double> sample);
/// The same for a sequence whose neighbours are alike. It comes from the sequence's slowest cosines, of which
/// it takes as many as `freedom`, or one less than it has values. This is the equal-weighted cosine
/// estimator.
ErrorTerm error_of_correlated_mean(std::span<const double> sequence, std::size_t freedom);
/// The two-sided p-value that an estimate with these errors is zero, by Student's t with Satterthwaite's
/// degrees of freedom.
double t_test(double estimate, std::span<const ErrorTerm> errors);

/// The two-sided p-value of Student's test that paired differences have a mean of zero.
double paired_test(std::span<const double> differences);
/// Holm's correction for making several tests. Missing p-values stay so, and do not count. `untold` counts
/// further tests of the same family, whose p-values are not given.
Numbers holm_adjusted(Numbers p_values, std::size_t untold = 0);

}  // namespace dynasweep::report
