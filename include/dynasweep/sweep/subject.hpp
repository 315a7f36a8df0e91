#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/core/settings.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

/// Where a study has several data files, each task has this setting, which names its own.
inline constexpr std::string_view data_file_setting = "data.file";

/// What a study is about: either a system or a measured series.
struct Subject {
  std::shared_ptr<const System> system;
  /// Evenly spaced in time, but for the gaps.
  std::shared_ptr<const Series> data;
  /// The data file as the study names it. Only its content enters task ids.
  std::string data_file;
  /// The samples of `data` that follow a gap, rising.
  std::vector<std::size_t> gaps;
  /// One for each file, if there are several. They have the same variables, and `data` is that of the first.
  std::vector<Subject> files;

  const std::string& name() const { return system ? system->info().name : data_file; }
  const Words& variables() const { return system ? system->info().variables : data->variables; }
  /// What the tasks with these settings are about.
  const Subject& of(const Settings& settings) const {
    for (const Subject& file : files) {
      if (settings.is(data_file_setting, file.data_file)) return file;
    }
    return *this;
  }
};

}  // namespace dynasweep
