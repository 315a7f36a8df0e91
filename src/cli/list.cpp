#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/sweep/study.hpp"

namespace dynasweep::cli {
namespace {

/// Prints indented rows with their cells lined up.
void print_rows(std::string_view heading, const std::vector<Words>& rows) {
  if (rows.empty()) return;
  std::vector<std::size_t> widths(rows.front().size());
  for (const Words& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  fmt::print("\n{}\n", heading);
  for (const Words& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) fmt::print("  {:<{}}", row[i], widths[i]);
    fmt::print("\n");
  }
}

void print_catalogue(const Catalogue& catalogue) {
  fmt::print("'dynasweep list NAME' shows one of these in full.\n");
  std::vector<Words> systems, jobs;
  for (const auto& system : catalogue.systems)
    systems.push_back({system->info().name, system->info().summary});
  for (const auto& job : catalogue.jobs) jobs.push_back({job->info().kind, job->info().summary});
  print_rows("Systems", systems);
  print_rows("Jobs", jobs);
}

void print_system(const SystemInfo& system) {
  fmt::print("{}: {}\n\n{}", system.name, system.summary, system.equations);
  std::vector<Words> parameters;
  for (const Parameter& parameter : system.parameters)
    parameters.push_back({parameter.name, format_number(parameter.fallback)});
  print_rows("Parameters", parameters);
  const Horizons& t_end = system.horizons;
  print_rows("Defaults",
             {{"variables", fmt::format("[{}]", fmt::join(system.variables, ", "))},
              {"initial", fmt::format("[{}]", fmt::join(system.initial, ", "))},
              {"t_end", fmt::format("{} (orbit, ffnn, legendre), {} (lenn); {} usually shows the regime",
                                    t_end.series, t_end.solution, t_end.regime)},
              {"escape_radius", system.escape_radius ? format_number(*system.escape_radius) : "auto"}});
}

std::string with_choices(const std::string& help, const Words& choices) {
  constexpr std::size_t most_shown = 12;
  return choices.empty() || choices.size() > most_shown
             ? help
             : fmt::format("{} ({})", help, fmt::join(choices, ", "));
}

void print_job(const Job& job, const Subject& subject) {
  const JobInfo info = job.info();
  fmt::print("{}: {}\n", info.kind, info.summary);
  const Settings defaults = sweep::resolve_settings(job, subject, {});
  std::vector<Words> settings, columns, arrays;
  for (const SettingSpec& spec : job.settings(subject)) {
    settings.push_back({spec.name, defaults.has(spec.name) ? format_value(defaults.value(spec.name)) : "-",
                        with_choices(spec.help, spec.choices)});
  }
  if (info.stochastic)
    settings.push_back({"repeats", "1", "runs at each point, each with its own random streams"});
  settings.push_back({"name", info.kind, "what --job calls it"});
  settings.push_back({"keep", "-", "the arrays to store; by default those marked below"});
  const Outputs outputs = job.outputs(subject, defaults);
  if (std::ranges::any_of(outputs.columns,
                          [](const ColumnSpec& column) { return column.type != ColumnType::real; }))
    settings.push_back(
        {"refine", "-", "compute only the cells near a change in these columns of labels or whole numbers"});
  print_rows(fmt::format("Settings, with their defaults for {}", subject.name()), settings);

  for (const auto& [name, value] : outputs.descriptions.all())
    columns.push_back({name, "follows from the settings, such as " + format_value(value)});
  for (const ColumnSpec& column : outputs.columns) {
    // Those of the same meaning, one for each variable, share a line.
    if (!columns.empty() && columns.back()[1] == column.help && !column.help.empty()) {
      if (!columns.back()[0].ends_with(", ...")) columns.back()[0] += ", ...";
    } else {
      columns.push_back({column.name, with_choices(column.help, column.labels)});
    }
  }
  print_rows("Columns, beside task, status, seconds, repeat, the point, the settings that vary and message",
             columns);
  for (const ArraySpec& array : outputs.arrays)
    arrays.push_back(
        {array.name, array.kept_by_default ? "kept" : "-", with_choices(array.help, array.columns)});
  print_rows("Arrays", arrays);
}

std::shared_ptr<const System> system_named(const Catalogue& catalogue, const std::string& name) {
  if (auto system = catalogue.find_system(name)) return system;
  throw InputError(fmt::format("unknown system '{}'{}", name, suggestion(name, catalogue.system_names())));
}

class ListCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.optional("NAME", name_, "A system or a kind of job");
    arguments.optional("--system", system_, "The system for which to show a job's defaults and columns");
  }

  ExitCode run(const Catalogue& catalogue) override {
    if (name_.empty()) {
      print_catalogue(catalogue);
    } else if (const auto job = catalogue.find_job(name_)) {
      print_job(*job, {.system = system_named(catalogue,
                                              system_.empty() ? catalogue.system_names().at(0) : system_)});
    } else if (const auto system = catalogue.find_system(name_)) {
      print_system(system->info());
    } else {
      Words names = catalogue.system_names();
      for (const std::string& kind : catalogue.job_kinds()) names.push_back(kind);
      throw InputError(fmt::format("unknown system or job '{}'{}", name_, suggestion(name_, names)));
    }
    return exit_complete;
  }

 private:
  std::string name_;
  std::string system_;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace dynasweep::cli
