#include "dynasweep/sweep/study.hpp"

namespace dynasweep {

Settings resolve_settings(const Job& job, const Subject& subject, Settings given) {
  for (const SettingSpec& spec : job.settings(subject)) {
    if (spec.fallback) given.set_default(spec.name, *spec.fallback);
  }
  job.resolve(subject, given);
  return given;
}

}  // namespace dynasweep
