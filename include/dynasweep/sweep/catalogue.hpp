#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

/// The systems and jobs that a study can name.
struct Catalogue {
  std::vector<std::shared_ptr<const System>> systems;
  std::vector<std::shared_ptr<const Job>> jobs;

  /// Null if there is none.
  std::shared_ptr<const System> find_system(std::string_view name) const;
  std::shared_ptr<const Job> find_job(std::string_view kind) const;

  Words system_names() const;
  Words job_kinds() const;
};

}  // namespace dynasweep
