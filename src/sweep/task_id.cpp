#include "dynasweep/sweep/task_id.hpp"

namespace dynasweep::sweep {

Digest digest_subject(const Subject& subject) {
  Hasher hasher;
  for (const Subject& file : subject.files) hasher.digest(digest_subject(file));
  if (!subject.files.empty()) return hasher.finish();
  for (const std::string& variable : subject.variables()) hasher.text(variable);
  if (subject.system) {
    hasher.text(subject.system->info().equations);
    for (const Parameter& parameter : subject.system->info().parameters) hasher.text(parameter.name);
  } else {
    hasher.digest(digest_of(std::as_bytes(std::span(subject.data->times))));
    hasher.digest(digest_of(std::as_bytes(std::span(subject.data->states))));
  }
  return hasher.finish();
}

Digest digest_variant(const JobIdentity& job, const Settings& settings) {
  Hasher hasher;
  hasher.digest(job.subject).text(job.kind).integer(job.revision);
  for (const auto& [name, value] : settings.all()) {
    const bool is_implied = job.implied.has(name) && job.implied.value(name) == value;
    if (!is_implied && name != data_file_setting) hasher.text(name).text(format_value(value));
  }
  if (job.seed) hasher.integer(*job.seed);
  return hasher.finish();
}

TaskId task_id(const Digest& variant, std::span<const double> point, std::uint64_t repeat) {
  // Keeping the buffer saves an allocation for each task.
  thread_local Hasher hasher;
  hasher.clear();
  return hasher.digest(variant).reals(point).integer(repeat).finish();
}

}  // namespace dynasweep::sweep
