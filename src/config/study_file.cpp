#include "dynasweep/config/study_file.hpp"

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/sections/axis.hpp"
#include "config/sections/sections.hpp"
#include "config/text_file.hpp"

namespace dynasweep::config {

void check_task_count(double tasks, const Node& at) {
  if (tasks > static_cast<double>(limit::tasks)) {
    at.fail(fmt::format("the study reaches {:g} tasks here, above the limit of {:g}", tasks,
                        static_cast<double>(limit::tasks)));
  }
}

namespace {

/// Top-level keys that begin with a dot or "x-" hold anchors, as in other YAML formats.
void check_sections(const Node& document) {
  Words known{"system", "data", "parameters", "initial", "sample", "points", "jobs", "seed"};
  for (const Node& key : document.keys) {
    if (known.size() < limit::jobs && (key.text.starts_with('.') || key.text.starts_with("x-"))) {
      known.push_back(key.text);
    }
  }
  document.expect_keys(known, "key", "a study");
}

}  // namespace

LoadedStudy load_study(const std::filesystem::path& path, const Catalogue& catalogue) {
  const Node document = parse_yaml(read_text_file(path, limit::study_bytes, {"dynasweep"}), path.string());
  check_sections(document);

  Reading reading{.study = document, .catalogue = catalogue, .folder = path.parent_path()};
  sweep::Study study;
  const Node* data = document.find("data");
  study.subject = data != nullptr ? read_data(reading, *data) : read_system(reading);
  if (study.subject.system) study.points = read_points(reading, study.subject.system->info());
  study.jobs = read_jobs(reading, study.subject, study.points);
  if (const Node* seed = document.find("seed")) study.seed = read_seed(*seed);
  reading.resolved.add("seed", Node::of(std::to_string(study.seed)));
  study.resolved_text = format_yaml(reading.resolved);
  return {std::move(study), std::move(reading.notices)};
}

}  // namespace dynasweep::config
