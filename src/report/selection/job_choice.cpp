#include "selection/job_choice.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::report {

JobGroup choose_jobs(const ResultStore& store, const Presentations& presentations,
                     const std::string& choice) {
  Words kinds;
  Words known;
  std::set<std::string> seen;
  std::vector<const StoredJob*> chosen;
  for (const StoredJob& job : store.jobs()) {
    add_once(kinds, job.kind);
    for (const std::string& word : {job.kind, job.name}) {
      if (seen.insert(word).second) known.push_back(word);
    }
    if (choice.empty() || job.kind == choice) chosen.push_back(&job);
  }
  if (choice.empty() && kinds.size() != 1) {
    throw InputError(fmt::format("the archive holds several jobs; give --job with one of {}", joined(known)));
  }
  if (!chosen.empty()) return {store, presentations, std::move(chosen)};
  const auto named = std::ranges::find(store.jobs(), choice, &StoredJob::name);
  if (named != store.jobs().end()) return {store, presentations, {&*named}};
  throw InputError(fmt::format("the archive holds no job '{}'{}", choice, suggestion(choice, known)));
}

std::vector<JobGroup> comparable_jobs(const ResultStore& store, const Presentations& presentations,
                                      const std::string& choice) {
  std::vector<const StoredJob*> chosen;
  for (const StoredJob& job : store.jobs()) chosen.push_back(&job);
  if (!choice.empty()) chosen = choose_jobs(store, presentations, choice).jobs();
  Words families;
  std::vector<std::vector<const StoredJob*>> members;
  for (const StoredJob* job : chosen) {
    const std::string& declared = presentations.of(job->kind).family;
    // An earlier study's system may have other variables.
    const std::size_t family =
        add_once(families, joined(Words{declared.empty() ? job->kind : declared} + job->variables));
    members.resize(families.size());
    members[family].push_back(job);
  }
  std::vector<JobGroup> groups;
  for (const auto& jobs : members) groups.emplace_back(store, presentations, jobs);
  return groups;
}

}  // namespace dynasweep::report
