// The entries of `jobs`: their kinds, names, repeats, arrays and refined columns, and what each job makes of
// its settings.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::config {
namespace {

/// The setting's own node, or the nearest one around it that the study has.
const Node& node_of_setting(const Node& mapping, std::string_view setting) {
  const std::size_t dot = setting.find('.');
  const Node* node = mapping.find(setting.substr(0, dot));
  if (node == nullptr) return mapping;
  return dot == std::string_view::npos ? *node : node_of_setting(*node, setting.substr(dot + 1));
}

std::shared_ptr<const Job> read_kind(const Node& entry, const Catalogue& catalogue, const Subject& subject) {
  entry.expect_mapping("a job");
  const Node& kind = entry.require("kind", "a job");
  auto job = catalogue.find_job(kind.scalar("'kind'"));
  if (!job) {
    kind.fail(fmt::format("unknown kind of job {}{}", cited(kind.text),
                          suggestion(kind.text, catalogue.job_kinds())));
  }
  if (subject.data && !job->info().accepts_data) {
    kind.fail(fmt::format("job '{}' needs equations, but the study has a measured series", kind.text));
  }
  return job;
}

/// Each combination of settings once for each of the study's data files.
std::vector<Settings> for_each_file(std::vector<Settings> given, const Subject& subject, const Node& entry) {
  if (subject.files.empty()) return given;
  if (given.size() * subject.files.size() > limit::variants) {
    entry.fail(fmt::format("the files and settings pass the limit of {} combinations", limit::variants));
  }
  std::vector<Settings> all;
  for (const Subject& file : subject.files) {
    for (const Settings& settings : given)
      all.emplace_back(settings).set(std::string(data_file_setting), file.data_file);
  }
  return all;
}

std::vector<Settings> resolve_variants(const Node& entry, const Job& job, const Subject& subject,
                                       std::vector<Settings> given, Words& notices) {
  std::vector<Settings> variants;
  std::set<Settings::Map> seen;
  for (Settings& settings : given) {
    Settings resolved = sweep::resolve_settings(job, subject, std::move(settings));
    const double gib = job.demand(subject.of(resolved), resolved).memory_bytes / (1 << 30);
    if (gib > limit::task_memory_gib) {
      throw InputError(fmt::format("a task of this job needs {:.3g} GiB of memory, above the limit of {} GiB",
                                   gib, limit::task_memory_gib));
    }
    if (seen.insert(resolved.all()).second) variants.push_back(std::move(resolved));
  }
  notice_repeats(entry, given.size() - variants.size(), "the job's combinations of settings", notices);
  return variants;
}

/// Runs what the job itself may refuse, and gives the refusal a line.
template <class Work>
void at_lines_of(const Node& entry, Work&& work) {
  try {
    work();
  } catch (const SettingError& error) {
    node_of_setting(entry, error.setting()).fail(error.what());
  } catch (const InputError& error) {
    entry.fail(error.what());
  }
}

Words read_keep(const Node& node, const sweep::StudyJob& job, const Subject& subject) {
  Words arrays;
  for (const Settings& variant : job.variants) {
    for (const ArraySpec& array : job.job->outputs(subject.of(variant), variant).arrays) {
      add_once(arrays, array.name);
    }
  }
  Words keep;
  if (node.is_list() && node.items.empty()) return keep;
  for (const Node& item : node.one_or_more("'keep'")) {
    const std::string& name = item.scalar("an entry of 'keep'");
    if (!contains(arrays, name)) {
      item.fail(fmt::format("with these settings, job '{}' has no array {}{}", job.job->info().kind,
                            cited(name), suggestion(name, arrays)));
    }
    keep.push_back(name);
  }
  std::sort(keep.begin(), keep.end());
  return keep;
}

/// Sorted, as their order means nothing.
Words read_refine(const Node& node, const sweep::StudyJob& job, const Subject& subject) {
  Words discrete;
  Words real;
  for (const Settings& variant : job.variants) {
    for (const ColumnSpec& column : job.job->outputs(subject.of(variant), variant).columns)
      add_once(column.type == ColumnType::real ? real : discrete, column.name);
  }
  const std::string kind = job.job->info().kind;
  if (discrete.empty())
    node.fail(fmt::format("'refine' needs a column of labels or whole numbers, and job '{}' has none", kind));
  Words refine;
  for (const Node& item : node.one_or_more("'refine'")) {
    const std::string& name = item.scalar("an entry of 'refine'");
    if (contains(real, name)) {
      item.fail(fmt::format("{} holds real numbers, which differ in every cell; 'refine' takes any of {}",
                            cited(name), cited_list(discrete)));
    }
    if (!contains(discrete, name)) {
      item.fail(fmt::format("job '{}' has no result {} to refine{}", kind, cited(name),
                            suggestion(name, discrete)));
    }
    add_once(refine, name);
  }
  std::sort(refine.begin(), refine.end());
  return refine;
}

void require_grid(const Node& refine, const sweep::PointSet& points, const Node& study) {
  if (std::ranges::any_of(points.grid(), [](const sweep::GridAxis& axis) { return axis.stride > 1; })) return;
  const std::string_view remark = study.find("sample") != nullptr   ? "; sampled points form no grid"
                                  : study.find("points") != nullptr ? "; listed points form no grid"
                                                                    : "";
  refine.fail(
      fmt::format("'refine' needs a grid: a parameter or initial value with at least {} values, in rising or "
                  "falling order{}",
                  sweep::fewest_refined_values, remark));
}

sweep::StudyJob read_job(const Node& entry, const Subject& subject, Reading& reading) {
  sweep::StudyJob result{.job = read_kind(entry, reading.catalogue, subject)};
  const JobInfo info = result.job->info();
  const std::vector<SettingSpec> specs = result.job->settings(subject);
  if (const Node* repeats = entry.find("repeats")) {
    if (!info.stochastic) {
      repeats->fail(
          fmt::format("job '{}' gives the same result every time, so it takes no 'repeats'", info.kind));
    }
    result.repeats = read_whole_number(*repeats, "'repeats'", 1, limit::tasks);
  }
  if (const Node* seed = entry.find("seed")) seed->fail("'seed' belongs at the top level of the study");
  Words keys = setting_keys(specs);
  keys.insert(keys.end(), {"kind", "name", "keep", "refine"});
  if (info.stochastic) keys.emplace_back("repeats");
  entry.expect_keys(keys, "setting", fmt::format("job '{}'", info.kind));

  std::vector<Settings> given = for_each_file(read_settings(entry, specs, reading.notices), subject, entry);
  at_lines_of(entry, [&] {
    result.variants = resolve_variants(entry, *result.job, subject, std::move(given), reading.notices);
  });
  if (const Node* keep = entry.find("keep")) result.keep = read_keep(*keep, result, subject);
  if (const Node* refine = entry.find("refine")) result.refine = read_refine(*refine, result, subject);
  return result;
}

/// The names that the study gives. Unnamed jobs get theirs from `free_name`.
std::set<std::string> check_names(std::span<const Node> entries, const Catalogue& catalogue) {
  std::set<std::string> names;
  for (const Node& entry : entries) {
    const Node* node = entry.find("name");
    if (node == nullptr) continue;
    const std::string& name = read_label(*node, "a job's name");
    if (!names.insert(name).second) node->fail(fmt::format("two jobs are named {}", cited(name)));
    const Node* kind = entry.find("kind");
    if (catalogue.find_job(name) && kind != nullptr && kind->text != name) {
      node->fail(
          fmt::format("the name '{}' is another kind of job, so --job could not tell them apart", name));
    }
  }
  return names;
}

std::string free_name(const std::string& kind, std::set<std::string>& taken) {
  std::string name = kind;
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", kind, number);
  return name;
}

/// Drops the variants that an earlier job runs in full, as tables would count their rows twice.
void drop_shared_variants(sweep::StudyJob& job, const std::vector<sweep::StudyJob>& earlier,
                          const Node& entry, Words& notices) {
  std::set<Settings::Map> covered;
  for (const sweep::StudyJob& other : earlier) {
    if (other.job != job.job || other.keep != job.keep || other.repeats < job.repeats) continue;
    if (!other.refine.empty() && other.refine != job.refine) continue;
    for (const Settings& variant : other.variants) covered.insert(variant.all());
  }
  const std::size_t dropped =
      std::erase_if(job.variants, [&](const Settings& variant) { return covered.contains(variant.all()); });
  notice_repeats(entry, dropped, "this job, whose settings an earlier job has", notices);
}

/// Adds the settings below `prefix`: those given as they were typed, and the defaults that all variants
/// share.
void add_settings(Node& resolved, const Node& given, const std::string& prefix,
                  const std::vector<SettingSpec>& specs, const std::vector<Settings>& variants) {
  for (const std::string& key : setting_keys(specs, prefix)) {
    const std::string name = prefix + key;
    const Node* typed = given.find(key);
    const bool is_group = !setting_keys(specs, name + '.').empty();
    if (is_group && (typed == nullptr || typed->is_mapping())) {
      Node group;
      add_settings(group, typed != nullptr ? *typed : Node{}, name + '.', specs, variants);
      if (group.is_mapping()) resolved.add(key, std::move(group));
    } else if (typed != nullptr) {
      resolved.add(key, *typed);
    } else if (std::all_of(variants.begin(), variants.end(), [&](const Settings& variant) {
                 return variant.has(name) && variant.value(name) == variants.front().value(name);
               })) {
      resolved.add(key, Node::of(variants.front().value(name)));
    }
  }
}

Node resolved_job(const Node& entry, const sweep::StudyJob& job, const Subject& subject) {
  const JobInfo info = job.job->info();
  Node resolved;
  resolved.add("kind", Node::of(info.kind));
  if (const Node* name = entry.find("name")) resolved.add("name", *name);
  add_settings(resolved, entry, "", job.job->settings(subject), job.variants);
  if (info.stochastic) resolved.add("repeats", Node::of(static_cast<double>(job.repeats)));
  if (job.keep) resolved.add("keep", Node::of(*job.keep));
  if (!job.refine.empty()) resolved.add("refine", Node::of(job.refine));
  return resolved;
}

}  // namespace

std::vector<sweep::StudyJob> read_jobs(Reading& reading, const Subject& subject,
                                       const sweep::PointSet& points) {
  const Node& section = reading.study.require("jobs", "a study");
  const std::span<const Node> entries = section.one_or_more("'jobs'");
  if (entries.size() > limit::jobs) section.fail(fmt::format("more than the limit of {} jobs", limit::jobs));
  std::set<std::string> names = check_names(entries, reading.catalogue);

  std::vector<sweep::StudyJob> jobs;
  Node resolved{.kind = Node::Kind::list};
  double tasks = 0;
  std::size_t variants = 0;
  for (const Node& entry : entries) {
    sweep::StudyJob job = read_job(entry, subject, reading);
    if (const Node* refine = entry.find("refine")) require_grid(*refine, points, reading.study);
    const Node* name = entry.find("name");
    job.name = name != nullptr ? name->text : free_name(job.job->info().kind, names);
    resolved.items.push_back(resolved_job(entry, job, subject));
    // A job that the user has named must have all its rows under that name.
    if (name == nullptr) drop_shared_variants(job, jobs, entry, reading.notices);
    if (job.variants.empty()) continue;
    tasks += static_cast<double>(points.size()) * static_cast<double>(job.variants.size() * job.repeats);
    check_task_count(tasks, entry);
    variants += job.variants.size();
    if (variants > limit::variants) {
      entry.fail(fmt::format("the jobs pass the limit of {} combinations of settings", limit::variants));
    }
    // Planning is what finds columns that share a name.
    at_lines_of(entry, [&] { const sweep::Plan trial(sweep::Study{.subject = subject, .jobs = {job}}); });
    jobs.push_back(std::move(job));
  }
  reading.resolved.add("jobs", std::move(resolved));
  return jobs;
}

}  // namespace dynasweep::config
