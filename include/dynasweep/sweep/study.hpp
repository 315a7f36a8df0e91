#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "dynasweep/sweep/job.hpp"
#include "dynasweep/sweep/point_set.hpp"

namespace dynasweep::sweep {

/// One entry of a study's `jobs`.
struct StudyJob {
  /// Distinct within the study.
  std::string name;
  std::shared_ptr<const Job> job;
  /// Each distinct combination of its settings, from `resolve_settings`.
  std::vector<Settings> variants;
  std::uint64_t repeats = 1;
  /// The arrays to store; without a list, those that the job keeps by default.
  std::optional<Words> keep;
  /// The results whose borders are traced; without any, every task is computed.
  Words refine;
};

/// A valid study, with every default filled in.
struct Study {
  Subject subject;
  PointSet points;
  std::vector<StudyJob> jobs;
  std::uint64_t seed = 0;
  /// The same as YAML, for the archive.
  std::string resolved_text;
};

/// Completes the settings that a user gave with the job's defaults. Throws the job's SettingError.
Settings resolve_settings(const Job& job, const Subject& subject, Settings given);

}  // namespace dynasweep::sweep
