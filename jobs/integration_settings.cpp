#include "dynasweep/jobs/integration_settings.hpp"

namespace dynasweep {

std::vector<SettingSpec> integration_settings(const SystemInfo& system, double t_end,
                                              std::optional<double> tolerance) {
  using enum SettingType;
  return {{"t_end", real, "the time to integrate to", t_end, positive},
          {"tolerance", real, "absolute and relative error of one step", tolerance, {1e-18, 1e-2}},
          {"escape_radius", real, "the maximum norm at which an orbit has escaped", system.escape_radius,
           positive},
          {"max_steps",
           integer,
           "the step budget of one orbit",
           static_cast<double>(IntegrationOptions{}.max_steps),
           {1, 1e15}}};
}

IntegrationOptions integration_options(const Batch& batch) {
  const Settings& settings = batch.settings;
  return {.t_end = settings.real("t_end"),
          .tolerance = settings.real("tolerance"),
          .escape_radius = settings.real("escape_radius"),
          .max_steps = settings.count("max_steps"),
          .stop = &batch.stop};
}

}  // namespace dynasweep
