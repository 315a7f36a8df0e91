#include "dynasweep/report/commands/presentations.hpp"

#include <algorithm>

namespace dynasweep::report {

Presentations::Presentations(const Catalogue& catalogue) {
  for (const auto& job : catalogue.jobs) {
    const JobInfo info = job->info();
    all_.push_back({.kind = info.kind, .stochastic = info.stochastic});
    job->present(all_.back());
  }
}

const Presentation& Presentations::of(std::string_view kind) const {
  const auto found = std::ranges::find(all_, kind, &Presentation::kind);
  return found == all_.end() ? defaults_ : *found;
}

}  // namespace dynasweep::report
