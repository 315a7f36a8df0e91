#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep {

std::shared_ptr<const System> Catalogue::find_system(std::string_view name) const {
  for (const auto& system : systems) {
    if (system->info().name == name) return system;
  }
  return nullptr;
}

std::shared_ptr<const Job> Catalogue::find_job(std::string_view kind) const {
  for (const auto& job : jobs) {
    if (job->info().kind == kind) return job;
  }
  return nullptr;
}

Words Catalogue::system_names() const {
  Words names;
  for (const auto& system : systems) names.push_back(system->info().name);
  return names;
}

Words Catalogue::job_kinds() const {
  Words kinds;
  for (const auto& job : jobs) kinds.push_back(job->info().kind);
  return kinds;
}

}  // namespace dynasweep
