// The expected values are SciPy 1.15's: quantile_test, ttest_1samp, ttest_rel, ttest_ind and binomtest.
#include "dynasweep/report/statistics.hpp"

#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

namespace dynasweep::report {
namespace {

using testing::DoubleEq;
using testing::IsNan;

const Numbers first{3.1, 0.4, 7.7, 2.2, 9.5, 1.8, 4.6, 6.3, 0.9, 5.2, 12.4, 2.9};
const Numbers second{4.0, 1.9, 7.1, 3.8, 11.2, 2.0, 6.9, 6.8, 2.5, 5.0, 15.1, 3.3};

/// SciPy's quantile of Student's distribution is good to about 1e-11.
auto is_range(double low, double high) {
  return testing::FieldsAre(testing::DoubleNear(low, 1e-10 * low), testing::DoubleNear(high, 1e-10 * high));
}

Numbers count_down_from(std::size_t count) {
  Numbers values(count);
  std::iota(values.rbegin(), values.rend(), 1.0);
  return values;
}

TEST(Statistics, SummaryAgreesWithSciPy) {
  const SampleSummary summary = summarise(first);
  EXPECT_THAT(summary.extremes, is_range(0.4, 12.4));
  EXPECT_DOUBLE_EQ(summary.median, 3.85);
  EXPECT_THAT(summary.quartiles, is_range(2.1, 6.65));
  EXPECT_THAT(summary.median_interval, is_range(1.8, 7.7));
  EXPECT_DOUBLE_EQ(summary.mean, 4.75);
  EXPECT_DOUBLE_EQ(summary.deviation, 3.6619666847201113);
  EXPECT_THAT(summary.mean_interval, is_range(2.42329737252335, 7.076702627476649));
}

TEST(Statistics, MedianIntervalAgreesWithSciPyAtEverySize) {
  EXPECT_THAT(summarise(count_down_from(5)).median_interval.low, IsNan());
  EXPECT_THAT(summarise(count_down_from(6)).median_interval, is_range(1, 6));
  EXPECT_THAT(summarise(count_down_from(17)).median_interval, is_range(5, 13));
  EXPECT_THAT(summarise(count_down_from(1001)).median_interval, is_range(470, 532));
  EXPECT_THAT(summarise(count_down_from(100'000)).median_interval, is_range(49690, 50311));
}

TEST(Statistics, ShareIntervalAgreesWithSciPy) {
  EXPECT_THAT(share_interval(7, 20), is_range(0.1811918241010821, 0.5671457233147637));
  EXPECT_THAT(share_interval(0, 12), is_range(0, 0.24249400665524085));
  EXPECT_THAT(share_interval(12, 12), is_range(0.7575059933447592, 1));
  EXPECT_THAT(share_interval(3, 1'000'000), is_range(1.0202712409681223e-06, 8.821149774312435e-06));
}

TEST(Statistics, TestsAgreeWithSciPy) {
  Numbers differences;
  for (std::size_t index = 0; index < first.size(); ++index)
    differences.push_back(first[index] - second[index]);
  EXPECT_NEAR(paired_test(differences), 0.004217882858813245, 1e-14);
  const Numbers fewer(second.begin(), second.begin() + 7);
  EXPECT_NEAR(t_test(summarise(first).mean - summarise(fewer).mean,
                     std::vector{error_of_mean(first), error_of_mean(fewer)}),
              0.7563290090947965, 1e-13);
}

TEST(Statistics, AllTheCosinesGiveTheUsualErrorOfAMean) {
  EXPECT_NEAR(error_of_correlated_mean(first, 100).variance / error_of_mean(first).variance, 1, 1e-12);
  EXPECT_EQ(error_of_correlated_mean(first, 3).freedom, 3);
}

TEST(Statistics, HolmStepsDownAndSkipsMissingTests) {
  EXPECT_THAT(holm_adjusted({0.04, missing, 0.01, 0.03, 0.9}),
              testing::ElementsAre(DoubleEq(0.09), IsNan(), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.9)));
}

TEST(Statistics, SmallAndConstantSamplesClaimNothingFalse) {
  EXPECT_THAT(summarise({}).median, IsNan());
  EXPECT_THAT(summarise({2}).deviation, IsNan());
  EXPECT_EQ(summarise({0.1, 0.1, 0.1}).deviation, 0);
  EXPECT_EQ(summarise({1, 2, INFINITY}).median, 2);
  EXPECT_THAT(paired_test(Numbers{1}), IsNan());
  EXPECT_EQ(paired_test(Numbers{0, 0}), 1);
  EXPECT_THAT(paired_test(Numbers{3, 3}), IsNan());
}

}  // namespace
}  // namespace dynasweep::report
