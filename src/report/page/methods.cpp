#include "page/methods.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "dynasweep/core/labels.hpp"
#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/figure.hpp"
#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/column_names.hpp"
#include "dynasweep/sweep/refine.hpp"
#include "figures/map_layout.hpp"

namespace dynasweep::report {
namespace {

std::string listed(const Words& values) {
  constexpr std::size_t most_listed = 8;
  if (values.size() <= most_listed) return alternatives(values);
  return fmt::format("{} values from {} to {}", values.size(), values.front(), values.back());
}

Words values_in(const std::vector<Settings>& variants, const std::string& setting) {
  Words values;
  Labels distinct(values);
  for (const Settings& variant : variants) {
    if (variant.has(setting)) distinct.code_of(format_value(variant.value(setting)));
  }
  return values;
}

/// Empty if it applies to no variant. Adds the settings that it states to `stated`.
std::string fill_in(const Sentence& sentence, std::vector<Settings> variants, Words& stated) {
  const std::size_t all = variants.size();
  std::erase_if(variants, [&](const Settings& variant) {
    return (!sentence.value.empty() && !variant.is(sentence.setting, sentence.value)) ||
           (sentence.holds && !sentence.holds(variant));
  });
  std::string text = sentence.text;
  Words names;
  for (std::size_t open = text.find('{'); open != std::string::npos;) {
    const std::size_t close = text.find('}', open);
    const std::string values =
        listed(values_in(variants, names.emplace_back(text.substr(open + 1, close - open - 1))));
    if (values.empty()) return "";
    open = text.replace(open, close + 1 - open, values).find('{', open + values.size());
  }
  if (variants.empty()) return "";
  if (variants.size() < all) {
    const Words values = values_in(variants, sentence.setting);
    if (values.empty()) return text;
    text.front() = static_cast<char>(std::tolower(text.front()));
    return fmt::format("With {} = {}, {}", sentence.setting, listed(values), text);
  }
  stated = stated + names + Words{sentence.setting};
  return text;
}

std::string describe_variants(const Presentation& presentation, const StoredJob& job,
                              const std::vector<Settings>& variants) {
  Words parts;
  Words stated;
  for (const Sentence& sentence : presentation.methods) {
    if (!sentence.array.empty() && !contains(job.arrays, sentence.array)) continue;
    if (std::string text = fill_in(sentence, variants, stated); !text.empty())
      parts.push_back(std::move(text));
  }
  Words others;
  for (const Settings& variant : variants) {
    for (const auto& [name, value] : variant.all()) {
      if (contains(stated, name)) continue;
      stated.push_back(name);
      others.push_back(fmt::format("{} = {}", name, listed(values_in(variants, name))));
    }
  }
  if (!others.empty())
    parts.push_back(
        fmt::format("{}: {}.", parts.empty() ? "Settings" : "Other settings", joined(others, "; ")));
  return joined(parts, " ");
}

std::string describe_axis(const Selection& selection, const Rows& rows, const std::string& name) {
  const MapAxis axis = map_axis(selection, rows, name);
  Words values;
  if (axis.levels.size() > 8) {
    return fmt::format("{} took {} values from {:.6g} to {:.6g}{}", axis.label, axis.levels.size(),
                       axis.levels.front(), axis.levels.back(), axis.is_log ? " on a log scale" : "");
  }
  for (const double level : axis.levels) values.push_back(fmt::format("{:.6g}", level));
  return fmt::format("{} was {}", axis.label, listed(values));
}

}  // namespace

std::string describe_points(const ResultStore& store, const Presentations& presentations) {
  const Provenance& provenance = store.provenance();
  if (provenance.equations.empty())
    return fmt::format("The data are the measured series {}.", provenance.subject);
  std::string text = fmt::format("The system is {}, whose equations follow below.", provenance.subject);
  std::vector<const StoredJob*> jobs;
  for (const StoredJob& job : store.jobs()) {
    if (!has_earlier_subject(store, job)) jobs.push_back(&job);
  }
  const JobGroup group(store, presentations, jobs);
  const Selection selection(group, "", coordinates_of(group));
  const Rows rows = selection.all_rows();
  if (rows.empty()) return text;

  Words axes;
  for (const std::string& name : point_axes(selection, rows))
    axes.push_back(describe_axis(selection, rows, name));
  if (!axes.empty()) text += fmt::format(" Over the sweep, {}.", joined(axes, "; "));
  const Words moving = varying(selection, rows, coordinates_of(group));
  Words fixed;
  for (const std::string& name : coordinates_of(group)) {
    if (!contains(moving, name))
      fixed.push_back(fmt::format("{} = {}", name, selection.column(name).values.front()));
  }
  return fixed.empty()
             ? text
             : fmt::format("{} The fixed parameters and initial values were {}.", text, joined(fixed));
}

Words describe_method(const ResultStore& store, const Presentation& presentation, const StoredJob& job) {
  Words columns{"repeat"};
  for (const ColumnSpec& column : job.columns) {
    if (column.role == ColumnRole::bookkeeping && column.name.ends_with(sweep::inferred_column))
      columns.push_back(column.name);
  }
  const Frame frame = store.read(job, columns);
  const double last_repeat = extent_of(frame.at("repeat").values).high;
  std::string opening = fmt::format(
      "Job {}, {}{}.", job.name == job.kind ? job.name : fmt::format("{} ({})", job.name, job.kind),
      counted(job.tasks, "task"),
      last_repeat > 0 ? fmt::format(", with {} random repeats of each", last_repeat + 1) : "");
  if (has_earlier_subject(store, job))
    opening += fmt::format(" It is of an earlier study, with other equations or data ({}).", job.subject);
  if (const Column* marks = sweep::find_job_column(frame, sweep::inferred_column); marks != nullptr) {
    opening += fmt::format(
        " The grid was refined: a coarse part was computed, and then the cells near a change in the refined "
        "columns. {} took those columns from their neighbours.",
        counted(static_cast<std::size_t>(std::ranges::count(marks->values, 1)), "task"));
  }
  const std::string& setting = presentation.paragraph_setting;
  const Words values = values_in(job.variants, setting);
  if (values.size() < 2) return {opening + " " + describe_variants(presentation, job, job.variants)};
  std::string heading = setting;
  heading.front() = static_cast<char>(std::toupper(heading.front()));
  Words paragraphs{opening};
  std::map<std::string, std::vector<Settings>> by_value;
  for (const Settings& variant : job.variants) {
    if (variant.has(setting)) by_value[format_value(variant.value(setting))].push_back(variant);
  }
  for (const std::string& value : values) {
    paragraphs.push_back(
        fmt::format("{} {}. {}", heading, value, describe_variants(presentation, job, by_value[value])));
  }
  return paragraphs;
}

}  // namespace dynasweep::report
