#include "dynasweep/jobs/integration_settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep {
namespace {

constexpr double most_steps = 1e15;
/// In the order of `Method`.
const Words methods{"auto", "taylor", "runge-kutta", "implicit"};

double end_of(const Settings& settings) {
  return settings.is("t_end", "auto") ? HUGE_VAL : settings.real("t_end");
}

}  // namespace

std::vector<SettingSpec> integration_settings(const SystemInfo& system, double t_end,
                                              std::optional<double> tolerance) {
  using enum SettingType;
  return {{"t_end", real, "the time to integrate to", t_end},
          {.name = "t_start",
           .type = real,
           .help = "the time of the initial state",
           .fallback = 0.0,
           .implied = 0.0},
          {.name = "method",
           .type = word,
           .help = "auto takes the cheaper explicit one, and the implicit one while an orbit is stiff",
           .fallback = "auto",
           .choices = methods,
           .implied = "runge-kutta"},
          {"tolerance", real, "the error of one step, relative to each variable", tolerance, {1e-18, 1e-2}},
          {"escape_radius",
           real,
           "the maximum norm at which an orbit has escaped; with auto, no size alone is an escape",
           system.escape_radius ? Value(*system.escape_radius) : Value("auto"),
           positive,
           {"auto"}},
          {"max_steps",
           integer,
           "the step budget of one orbit; by default 1e7, and 1000 more for each unit of time",
           std::nullopt,
           {1, most_steps}}};
}

double time_span(const Settings& settings) { return std::abs(end_of(settings) - settings.real("t_start")); }

IntegrationOptions integration_options(const Batch& batch) {
  const Settings& settings = batch.settings;
  const double horizon =
      settings.has("t_max") ? settings.real("t_max") - settings.real("t_start") : time_span(settings);
  const double budget = std::min(most_steps, 1e7 + (std::isfinite(horizon) ? 1000 * horizon : 0));
  return {
      .t_end = end_of(settings),
      .tolerance = settings.real("tolerance"),
      .escape_radius =
          settings.is("escape_radius", "auto") ? no_escape_radius : settings.real("escape_radius"),
      .max_steps = settings.has("max_steps") ? settings.count("max_steps") : static_cast<std::size_t>(budget),
      .stop = &batch.stop,
      .t_start = settings.real("t_start"),
      .method = static_cast<Method>(index_of(methods, settings.word("method")))};
}

void require_forward_time(const Settings& settings) {
  if (settings.real("t_end") <= settings.real("t_start")) {
    throw SettingError("t_end",
                       fmt::format("t_end must be after t_start, which is {}; only 'orbit' runs backwards",
                                   settings.real("t_start")));
  }
}

void require_transient_before_end(const Settings& settings) {
  if (time_span(settings) == 0)
    throw SettingError("t_end",
                       fmt::format("t_end must differ from t_start, which is {}", settings.real("t_start")));
  if (settings.real("transient") >= time_span(settings)) {
    throw SettingError("transient",
                       fmt::format("transient must be less than the time from t_start to t_end, which is {}",
                                   time_span(settings)));
  }
}

Demand integration_demand(const System& system, const Settings& settings, std::size_t tangents) {
  constexpr double seconds_per_value_and_step = 1e-8;
  constexpr double copies_of_the_state = 20;
  const auto values = static_cast<double>(system.dimension() * (1 + tangents));
  const double steps_per_event = 8 * std::pow(1e-11 / settings.real("tolerance"), 1.0 / 8);
  const double steps = 20 + time_span(settings) * system.info().events_per_time * steps_per_event;
  const std::size_t lanes = lanes_for(system, tangents);
  return {.seconds = steps * values * seconds_per_value_and_step,
          .memory_bytes = copies_of_the_state * values * static_cast<double>(lanes * sizeof(double)),
          .lanes = lanes};
}

Settings shortened(Settings settings, double horizon) {
  const double share = std::min(1.0, horizon / time_span(settings));
  for (const char* name : {"t_end", "t_max"}) {
    if (settings.has(name))
      settings.set(name, std::lerp(settings.real("t_start"), settings.real(name), share));
  }
  if (settings.has("transient")) settings.set("transient", share * settings.real("transient"));
  return settings;
}

RevisionNote new_integrator_note() {
  return {.revision = 2,
          .reason = "the integrator now locates switches, follows small variables and turns implicit",
          .new_defaults = {"escape_radius", "max_events", "tolerance"}};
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
