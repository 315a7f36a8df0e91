#include "dynasweep/sweep/study.hpp"

namespace dynasweep::sweep {

Settings resolve_settings(const Job& job, const Subject& subject, Settings given) {
  const std::vector<SettingSpec> specs = job.settings(subject);
  for (const SettingSpec& spec : specs) {
    if (spec.fallback) given.set_default(spec.name, *spec.fallback);
  }
  job.resolve(subject.of(given), given);
  given.set_defaults(implied_settings(specs));
  return given;
}

}  // namespace dynasweep::sweep
