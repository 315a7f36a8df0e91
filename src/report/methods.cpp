#include "methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "figure.hpp"
#include "map_layout.hpp"
#include "words.hpp"

namespace dynasweep {
namespace {

/// It is said of the variants that have every setting named in braces, and in which `setting` is `value`.
struct Sentence {
  Words kinds;
  std::string text;
  std::string setting;
  std::string value;
  /// If there is one, the job must keep it.
  std::string array;
};

const std::vector<Sentence>& sentences() {
  static const std::vector<Sentence> all{
      {{"orbit", "regime"},
       "Orbits were integrated to t = {t_end} by the Prince-Dormand 8(7) method, with an absolute and "
       "relative tolerance of {tolerance}. An orbit counts as escaped once its maximum norm passes "
       "{escape_radius}."},
      {{"orbit"}, "From t = {transient} on, each was sampled at {samples} even times.", "", "", "series"},
      {{"orbit"},
       "Its Poincare section lies at {section.variable} = {section.value} (direction: {section.direction})."},
      {{"orbit"}, "The local maxima of {maxima} were located."},
      {{"regime"},
       "Lyapunov exponents (the largest {exponents}) come from the tangent equations, averaged from t = "
       "{transient} on. An orbit was called chaotic where its tangent grew exponentially and regular where "
       "it grew at most like a power, and was left undecided where t = {t_max} could not tell."},
      {{"ffnn", "legendre"},
       "At each point one orbit was integrated to t = {t_end}, with a tolerance of {tolerance}; models with "
       "equal settings for it learned the same orbit."},
      {{"ffnn", "legendre"}, "It was sampled at {samples} even times.", "sampling", "even"},
      {{"ffnn", "legendre"},
       "It was sampled four times in each Dormand-Prince 5(4) step, at no more than {samples} points.",
       "sampling",
       "ode45"},
      {{"ffnn", "legendre"},
       "The series was split in time order into 70% for training, 15% for validation and 15% for testing, "
       "and scaled by the training part alone."},
      {{"ffnn", "legendre"}, "The models predict the increment of the state.", "target", "increment"},
      {{"ffnn", "legendre"}, "The models predict the next state.", "target", "next"},
      {{"ffnn"},
       "Feed-forward networks with hidden layers {hidden} of {activation} units were trained by "
       "Levenberg-Marquardt (recipe: {recipe}) for at most {epochs} epochs, and the weights of the best "
       "validation epoch were kept."},
      {{"legendre"},
       "Products of Legendre polynomials up to a total degree of {degree} were fitted by ridge least "
       "squares."},
      {{"lenn"},
       "The equations were solved to t = {t_end}, without data, by a Legendre network of {neurons} neurons "
       "for each variable (recipe: {recipe}). Their mean squared residual at collocation points was "
       "minimised by the chain {optimisers}, within {evaluations} evaluations for each try at a window."},
      {{"lenn"}, "The windows were adapted to a residual of {tolerance}.", "windows", "auto"},
      {{"lenn"},
       "Errors are against an independent reference integration, and a run is ok only if its relative error "
       "and residual stay within {error_limit}."},
  };
  return all;
}

/// "a", "a or b", "a, b or c".
std::string listed(Words words, std::string_view conjunction) {
  constexpr std::size_t most_listed = 8;
  if (words.size() > most_listed)
    return fmt::format("{} values from {} to {}", words.size(), words.front(), words.back());
  if (words.size() < 2) return joined(words);
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("{} {} {}", joined(words), conjunction, last);
}

Words values_in(const std::vector<Settings>& variants, const std::string& setting) {
  Words values;
  for (const Settings& variant : variants) {
    if (variant.has(setting)) add_once(values, format_value(variant.value(setting)));
  }
  return values;
}

/// Empty if it applies to no variant. Adds the settings that it states to `stated`.
std::string fill_in(const Sentence& sentence, std::vector<Settings> variants, Words& stated) {
  const std::size_t all = variants.size();
  std::erase_if(variants, [&](const Settings& variant) {
    return !sentence.setting.empty() && !variant.is(sentence.setting, sentence.value);
  });
  std::string text = sentence.text;
  Words names;
  for (std::size_t open = text.find('{'); open != std::string::npos;) {
    const std::size_t close = text.find('}', open);
    const std::string values =
        listed(values_in(variants, names.emplace_back(text.substr(open + 1, close - open - 1))), "or");
    if (values.empty()) return "";
    open = text.replace(open, close + 1 - open, values).find('{', open + values.size());
  }
  if (variants.empty()) return "";
  if (variants.size() < all) {
    text.front() = static_cast<char>(std::tolower(text.front()));
    return fmt::format("With {} = {}, {}", sentence.setting, sentence.value, text);
  }
  stated = stated + names + Words{sentence.setting};
  return text;
}

std::string describe_variants(const StoredJob& job, const std::vector<Settings>& variants) {
  Words parts;
  Words stated;
  for (const Sentence& sentence : sentences()) {
    if (!contains(sentence.kinds, job.kind) ||
        !(sentence.array.empty() || contains(job.arrays, sentence.array)))
      continue;
    if (std::string text = fill_in(sentence, variants, stated); !text.empty())
      parts.push_back(std::move(text));
  }
  Words others;
  for (const Settings& variant : variants) {
    for (const auto& [name, value] : variant.all()) {
      if (contains(stated, name)) continue;
      stated.push_back(name);
      others.push_back(fmt::format("{} = {}", name, listed(values_in(variants, name), "or")));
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
  return fmt::format("{} was {}", axis.label, listed(values, "or"));
}

}  // namespace

std::string describe_points(const ResultStore& store) {
  const Provenance& provenance = store.provenance();
  if (provenance.equations.empty())
    return fmt::format("The data are the measured series {}.", provenance.subject);
  std::string text = fmt::format("The system is {}, whose equations follow below.", provenance.subject);
  std::vector<const StoredJob*> jobs;
  for (const StoredJob& job : store.jobs()) {
    if (!has_earlier_subject(store, job)) jobs.push_back(&job);
  }
  const JobGroup group(store, jobs);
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

Words describe_method(const ResultStore& store, const StoredJob& job) {
  const double last_repeat = extent_of(store.read(job, {"repeat"}).at("repeat").values).high;
  std::string opening = fmt::format(
      "Job {}, {}{}.", job.name == job.kind ? job.name : fmt::format("{} ({})", job.name, job.kind),
      counted(job.tasks, "task"),
      last_repeat > 0 ? fmt::format(", with {} random repeats of each", last_repeat + 1) : "");
  if (has_earlier_subject(store, job))
    opening += fmt::format(" It is of an earlier study, with other equations or data ({}).", job.subject);
  const Words recipes = values_in(job.variants, "recipe");
  if (recipes.size() < 2) return {opening + " " + describe_variants(job, job.variants)};
  // Recipes differ in many settings at once, so each has its own paragraph.
  Words paragraphs{opening};
  for (const std::string& recipe : recipes) {
    std::vector<Settings> variants = job.variants;
    std::erase_if(variants, [&](const Settings& variant) { return !variant.is("recipe", recipe); });
    paragraphs.push_back(fmt::format("Recipe {}. {}", recipe, describe_variants(job, variants)));
  }
  return paragraphs;
}

}  // namespace dynasweep
