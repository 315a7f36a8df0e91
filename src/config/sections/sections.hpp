#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "config/yaml/tree.hpp"
#include "dynasweep/sweep/catalogue.hpp"
#include "dynasweep/sweep/study.hpp"

namespace dynasweep::config {

/// What the readers of a study's sections share.
struct Reading {
  const Node& study;
  const Catalogue& catalogue;
  /// The study's own, where relative paths start.
  std::filesystem::path folder;
  Words notices;
  /// Each reader adds its sections, with the defaults written out.
  Node resolved;
};

Subject read_system(Reading& reading);
Subject read_data(Reading& reading, const Node& data);
/// `parameters`, `initial`, `sample` and `points`.
sweep::PointSet read_points(Reading& reading, const SystemInfo& system);
std::vector<sweep::StudyJob> read_jobs(Reading& reading, const Subject& subject,
                                       const sweep::PointSet& points);

/// Every combination of the settings that a job's mapping gives, the job's last setting varying fastest.
std::vector<Settings> read_settings(const Node& job, const std::vector<SettingSpec>& specs, Words& notices);
/// The keys that stand for these settings below `prefix`: `section` for `section.value`.
Words setting_keys(const std::vector<SettingSpec>& specs, const std::string& prefix = "");

/// Takes a double, since a product of axes can overflow any integer.
void check_task_count(double tasks, const Node& at);

}  // namespace dynasweep::config
