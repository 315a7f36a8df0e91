#pragma once

#include <memory>
#include <string>

#include "dynasweep/core/series.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

/// What a study is about: either a system or a measured series.
struct Subject {
  std::shared_ptr<const System> system;
  /// Evenly spaced in time.
  std::shared_ptr<const Series> data;
  /// The data file as the study names it. Only its content enters task ids.
  std::string data_file;

  const std::string& name() const { return system ? system->info().name : data_file; }
  const Words& variables() const { return system ? system->info().variables : data->variables; }
};

}  // namespace dynasweep
