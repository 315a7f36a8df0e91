#include "dynasweep/jobs/integration_settings.hpp"

#include <algorithm>

namespace dynasweep {
namespace {

constexpr double most_steps = 1e15;

}  // namespace

std::vector<SettingSpec> integration_settings(const SystemInfo& system, double t_end,
                                              std::optional<double> tolerance) {
  using enum SettingType;
  return {{"t_end", real, "the time to integrate to", t_end, positive},
          {"tolerance", real, "absolute and relative error of one step", tolerance, {1e-18, 1e-2}},
          {"escape_radius", real, "the maximum norm at which an orbit has escaped", system.escape_radius,
           positive},
          {"max_steps",
           integer,
           "the step budget of one orbit; by default 1e7, and 1000 more for each unit of time",
           std::nullopt,
           {1, most_steps}}};
}

IntegrationOptions integration_options(const Batch& batch) {
  const Settings& settings = batch.settings;
  const double horizon = settings.real(settings.has("t_max") ? "t_max" : "t_end");
  const double budget = std::min(most_steps, 1e7 + 1000 * horizon);
  return {
      .t_end = settings.real("t_end"),
      .tolerance = settings.real("tolerance"),
      .escape_radius = settings.real("escape_radius"),
      .max_steps = settings.has("max_steps") ? settings.count("max_steps") : static_cast<std::size_t>(budget),
      .stop = &batch.stop};
}

}  // namespace dynasweep
