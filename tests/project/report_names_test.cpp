// What belongs to one kind of job belongs in its presentation, and never in the module `report`.

#include <regex>
#include <set>

#include <gmock/gmock.h>

#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/builtin.hpp"
#include "dynasweep/sweep/study.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

/// The kinds, settings, columns, labels and arrays of the built-in jobs.
std::set<std::string> names_of_jobs(const Catalogue& catalogue) {
  const Subject subject{.system = catalogue.systems.front()};
  std::set<std::string> names;
  for (const auto& job : catalogue.jobs) {
    names.insert(job->info().kind);
    for (const SettingSpec& setting : job->settings(subject))
      names.insert({setting.name, column_name_of(setting.name)});
    const Outputs outputs = job->outputs(subject, sweep::resolve_settings(*job, subject, {}));
    for (const auto& [name, value] : outputs.descriptions.all()) names.insert(name);
    for (const ArraySpec& array : outputs.arrays) names.insert(array.name);
    for (const ColumnSpec& column : outputs.columns) {
      names.insert(column.name);
      names.insert(column.labels.begin(), column.labels.end());
    }
  }
  return names;
}

/// A plain word such as `samples` counts only in quotes. A kind, or a name with an underscore, counts
/// anywhere outside a comment.
Words names_in(const std::string& source, const Catalogue& catalogue) {
  const std::string code = std::regex_replace(source, std::regex("//[^\n]*"), "");
  Words found;
  for (const std::string& name : names_of_jobs(catalogue)) {
    if (code.find(name) == std::string::npos) continue;
    const bool is_distinctive = contains(catalogue.job_kinds(), name) || name.find('_') != std::string::npos;
    if (std::regex_search(code, std::regex(is_distinctive ? "\\b" + name + "\\b" : '"' + name + '"')))
      found.push_back(name);
  }
  return found;
}

TEST(Layers, ReportNamesNothingOfAParticularJob) {
  const Catalogue catalogue = builtin_catalogue();
  ASSERT_THAT(names_in(R"(if (is(lenn)) use("samples", delay, "median val_mse");  // ffnn)", catalogue),
              testing::ElementsAre("lenn", "samples", "val_mse"));
  for (const char* folder : {"src/report", "include/dynasweep/report"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_file(folder))) {
      if (!entry.is_regular_file()) continue;
      EXPECT_THAT(names_in(read_file(entry.path()), catalogue), testing::IsEmpty()) << entry.path();
    }
  }
}

}  // namespace
}  // namespace dynasweep::test
