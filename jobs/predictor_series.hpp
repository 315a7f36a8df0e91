#pragma once

// The series that a predictor learns: its settings, and how it is made from an orbit or from measurements.

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/nets/predictor/truth.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep::jobs {

/// The paper's 17,272 pairs, which a system's default time span holds.
inline constexpr double usual_samples = 17'273;
/// A short orbit gets this many, at a finer step.
inline constexpr double fewest_auto_samples = 1000;

std::vector<SettingSpec> series_settings(const Subject& subject);
/// Adds their defaults, and throws a SettingError unless each part of the series gets an example.
void resolve_series(const Subject& subject, const nets::InputWindow& window, Settings& settings);
/// Keeps the series of a pilot short.
Settings with_short_series(const Subject& subject, const Settings& settings);

/// About how many samples the series has. It is exact unless the orbit decides.
double expected_samples(const Subject& subject, const Settings& settings);
/// The first row of the measurements after the transient.
std::size_t first_row(const Subject& subject, const Settings& settings);
nets::SplitRule split_rule(const Subject& subject, const Settings& settings);
/// For a series of that many samples.
std::size_t free_run_steps(const Settings& settings, std::size_t samples);

/// Which of the subject's variables a model sees.
class Observation {
 public:
  Observation(const Words& variables, const Settings& settings);

  const Words& names() const { return names_; }
  Series of(Series series) const;
  /// An array has the same columns whatever is observed. This takes rows of `leading` cells and then `groups`
  /// cells for each observed variable, group after group, and adds missing cells for the other variables.
  std::vector<double> widened(std::vector<double> rows, std::size_t leading, std::size_t groups) const;

 private:
  Words names_;
  std::vector<std::size_t> places_;
  std::size_t all_;
};

/// All that the tasks at one point share.
struct Lesson {
  /// How the orbit ended. There is no more unless it reached its end.
  Ending ending;
  double t_reached = missing;
  /// Every variable, with the noise. It is empty unless it was asked for.
  Series measured;
  /// The observed variables of that.
  Series observed;
  std::optional<nets::Truth> truth;
  /// The largest Lyapunov exponent of the orbit, or the one that the study gives.
  double lyapunov = missing;
  bool is_chaotic = false;
};

/// It holds on to the batch.
Lesson lesson_at(const Batch& batch, std::size_t row, bool with_every_variable);

}  // namespace dynasweep::jobs
