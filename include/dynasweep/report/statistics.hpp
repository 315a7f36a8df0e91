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

/// The two-sided p-value of Student's test that paired differences have a mean of zero.
double paired_test(std::span<const double> differences);
/// The two-sided p-value of Welch's test that two samples have one mean.
double unpaired_test(std::span<const double> first, std::span<const double> second);
/// Holm's correction for making several tests. Missing p-values stay so, and do not count.
Numbers holm_adjusted(Numbers p_values);

}  // namespace dynasweep::report
