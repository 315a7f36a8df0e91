#include "dynasweep/jobs/integration_settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/dynamics/lane_integrator.hpp"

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

void require_transient_before_end(const Settings& settings) {
  if (settings.real("transient") >= settings.real("t_end")) {
    throw SettingError("transient",
                       fmt::format("transient must be less than t_end, which is {}", settings.real("t_end")));
  }
}

Demand integration_demand(const System& system, const Settings& settings, std::size_t tangents) {
  constexpr double seconds_per_value_and_step = 1e-8;
  constexpr double copies_of_the_state = 20;
  const auto values = static_cast<double>(system.dimension() * (1 + tangents));
  const double steps_per_event = 8 * std::pow(1e-11 / settings.real("tolerance"), 1.0 / 8);
  const double steps = fewest_steps(system.info()) + 20 +
                       settings.real("t_end") * system.info().events_per_time * steps_per_event;
  const std::size_t lanes = lanes_for(system, tangents);
  return {.seconds = steps * values * seconds_per_value_and_step,
          .memory_bytes = copies_of_the_state * values * static_cast<double>(lanes * sizeof(double)),
          .lanes = lanes};
}

Settings shortened(Settings settings, double horizon) {
  const double share = std::min(1.0, horizon / settings.real("t_end"));
  for (const char* name : {"t_end", "transient", "t_max"}) {
    if (settings.has(name)) settings.set(name, share * settings.real(name));
  }
  return settings;
}

Words time_and(const Words& variables, std::initializer_list<const char*> suffixes) {
  Words columns{"t"};
  for (const char* suffix : suffixes) {
    for (const std::string& variable : variables) columns.push_back(variable + suffix);
  }
  return columns;
}

void add_variable_columns(std::vector<ColumnSpec>& columns, const Subject& subject, const std::string& suffix,
                          const std::string& help) {
  for (const std::string& variable : subject.variables())
    columns.push_back({variable + suffix, ColumnType::real, help});
}

}  // namespace dynasweep
