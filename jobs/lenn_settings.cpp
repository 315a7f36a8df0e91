#include "lenn_settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/integration_settings.hpp"

namespace dynasweep {
namespace {

/// J'J is dense, and its factorisation cannot be interrupted.
constexpr std::size_t max_fitted = 2500;
constexpr double default_stored_rows = 100'000;

bool refines(const optim::Chain& chain) { return std::ranges::any_of(chain, &optim::Optimiser::is_local); }
bool only_refines(const optim::Chain& chain) {
  return std::ranges::all_of(chain, &optim::Optimiser::is_local);
}

std::size_t fitted_weights(const SystemInfo& system, const Settings& settings) {
  return system.variables.size() * settings.count("neurons");
}

/// A rough count of the orbit's swings, at most.
double swings(const SystemInfo& system, const Settings& settings) {
  return time_span(settings) * system.events_per_time;
}

/// Switches add windows to any number that was asked for.
bool has_known_windows(const System& system, const Settings& settings) {
  return !settings.is("windows", "auto") && system.flow().switches().empty();
}

/// The length of a window goes with the neurons' root of the tolerance.
double expected_windows(const SystemInfo& system, const Settings& settings) {
  if (!settings.is("windows", "auto")) return settings.real("windows");
  const double per_swing = 0.2 * std::pow(settings.real("tolerance"), -1 / settings.real("neurons"));
  return std::clamp(per_swing * swings(system, settings), 1.0, settings.real("max_windows"));
}

}  // namespace

std::vector<SettingSpec> lenn_settings(const SystemInfo& system) {
  using enum SettingType;
  const nets::LennOptions defaults;
  const auto number = [](std::size_t count) { return static_cast<double>(count); };
  std::vector<SettingSpec> specs = integration_settings(system, system.horizons.solution, std::nullopt);
  for (SettingSpec& spec : specs) {
    if (spec.name == "tolerance") {
      spec.help =
          "the residual that an adaptive window must meet; by default 1e-11 with lm, and 1e-8 without";
      spec.bounds.lowest = 1e-14;
    } else if (spec.name == "max_steps") {
      spec.help = "the step budget of the reference solution";
      spec.fallback = 1e6;
    }
  }
  specs.insert(
      specs.end(),
      {{"neurons",
        integer,
        "for each variable; the degree is one less",
        number(defaults.neurons),
        {2, nets::max_neurons}},
       {"optimisers",
        words,
        "a chain, in which each goes on from the one before",
        Words{"firefly", "archimedes", "lm"},
        {},
        optim::optimiser_names()},
       {"evaluations",
        integer,
        "the chain's budget for each try at a window; by default 3e5, or with lm and the tuned recipe 60 for "
        "each "
        "neuron of each variable",
        std::nullopt,
        {1, 1e12}},
       {"population", integer, "the members of a population", number(defaults.search.members), {4, 10'000}},
       {"recipe",
        word,
        "paper starts uniformly in [-10, 10], and has the initial state as a penalty",
        "tuned",
        {},
        {"tuned", "paper"}},
       {"windows",
        integer,
        "so many of equal length, or auto, and a switch also ends one; by default auto, or 1 with the "
        "paper's recipe",
        std::nullopt,
        {1, 1e6},
        {"auto"}},
       {"max_windows",
        integer,
        "an adaptive solution that needs more ends as step_limit",
        number(defaults.max_windows),
        {1, 1e6}},
       {"stored_windows",
        integer,
        "the most windows in the weights array; by default it follows from t_end",
        std::nullopt,
        {1, 1e6}},
       {"error_limit", real,
        "the largest error and residual, relative to the variables' size, of a row that is ok", 1e-6,
        positive},
       {"samples",
        integer,
        "rows of the solution array, raised to include the tenths of the time span; by default 101 for one "
        "window, "
        "or 501",
        std::nullopt,
        {2, 1e6}}});
  return specs;
}

void resolve_lenn_settings(const System& equations, Settings& settings) {
  require_forward_time(settings);
  const SystemInfo& system = equations.info();
  const optim::Chain chain = optim::chain_of(settings.words("optimisers"));
  if (chain.empty()) throw SettingError("optimisers", "'optimisers' needs at least one");
  const std::size_t fitted = fitted_weights(system, settings);
  if (refines(chain) && fitted > max_fitted) {
    throw SettingError("neurons",
                       fmt::format("lm fits at most {} neurons, and {} variables with {} each make {}",
                                   max_fitted, system.variables.size(), settings.count("neurons"), fitted));
  }
  const bool paper = settings.is("recipe", "paper");
  settings.set_default("windows", paper ? Value(1.0) : Value("auto"));
  settings.set_default("tolerance", refines(chain) ? nets::LennOptions{}.tolerance : 1e-8);
  // Before lm, a population only has to find a fair start.
  settings.set_default(
      "evaluations",
      static_cast<double>(refines(chain) && !paper ? 60 * fitted : optim::SearchOptions{}.evaluations));
  settings.set_default("samples", settings.value("windows") == Value(1.0) ? 101.0 : 501.0);

  const double most = std::ceil(default_stored_rows / static_cast<double>(fitted));
  settings.set_default("stored_windows",
                       has_known_windows(equations, settings)
                           ? settings.real("windows")
                           : std::min(std::ceil(3 * expected_windows(system, settings) + 64), most));
}

nets::LennOptions lenn_options(const Settings& settings) {
  return {.t_end = settings.real("t_end"),
          .neurons = settings.count("neurons"),
          .recipe = settings.is("recipe", "paper") ? nets::LennRecipe::paper : nets::LennRecipe::tuned,
          .chain = optim::chain_of(settings.words("optimisers")),
          .search = {.members = settings.count("population"), .evaluations = settings.count("evaluations")},
          .windows = settings.is("windows", "auto") ? std::nullopt : std::optional(settings.count("windows")),
          .tolerance = settings.real("tolerance"),
          .max_windows = settings.count("max_windows"),
          .t_start = settings.real("t_start")};
}

std::size_t lenn_samples(const Settings& settings) { return (settings.count("samples") + 8) / 10 * 10 + 1; }

std::size_t stored_windows(const System& system, const Settings& settings) {
  const std::size_t room = settings.count("stored_windows");
  if (has_known_windows(system, settings)) return std::min(room, settings.count("windows"));
  return settings.is("windows", "auto") ? std::min(room, settings.count("max_windows")) : room;
}

Demand lenn_demand(const SystemInfo& system, const Settings& settings) {
  const optim::Chain chain = optim::chain_of(settings.words("optimisers"));
  const auto dimension = static_cast<double>(system.variables.size());
  const auto fitted = static_cast<double>(fitted_weights(system, settings));
  const double neurons = settings.real("neurons");
  const double windows = expected_windows(system, settings);

  const double population_seconds =
      only_refines(chain) ? 0 : settings.real("evaluations") * fitted * (0.7e-9 + 0.05e-9 * neurons);
  const double lm_seconds = refines(chain) ? 5e-6 + fitted * fitted * (1.5e-8 + 4e-11 * fitted) : 0;
  const double reference_steps = std::min(
      std::max(200.0, settings.real("samples")) + 10 * swings(system, settings), settings.real("max_steps"));
  const double weights = 3 * fitted;
  const double doubles =
      windows * (weights + 8 * dimension) + 4 * reference_steps * dimension +
      6 * settings.real("population") * weights +
      (refines(chain) ? 3 * fitted * fitted + 2 * (neurons + pack_width) * dimension * dimension : 0);
  return {.seconds = windows * (population_seconds + lm_seconds) + reference_steps * dimension * 5e-7,
          .memory_bytes = doubles * sizeof(double)};
}

Settings lenn_pilot(const SystemInfo& system, const Settings& settings) {
  constexpr double seconds = 0.1;
  Settings pilot = settings;
  // Fewer windows of the same length cost the same each. A smaller budget would make adaptive ones shorter.
  const double windows = expected_windows(system, settings);
  const double fewer =
      std::clamp(std::floor(windows * seconds / lenn_demand(system, settings).seconds), 1.0, windows);
  pilot.set("t_end", std::lerp(settings.real("t_start"), settings.real("t_end"), fewer / windows));
  if (!settings.is("windows", "auto")) pilot.set("windows", fewer);
  pilot.set("max_windows", std::min(settings.real("max_windows"), std::ceil(8 * fewer)));
  pilot.set("evaluations", std::min(settings.real("evaluations"), 1e6));
  return pilot;
}

}  // namespace dynasweep
