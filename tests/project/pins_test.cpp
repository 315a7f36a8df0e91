// Holds every built-in job to pinned ids and results, so that its numbers cannot change under the same id.

#include <fstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/core/pack.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/builtin.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

/// A job of tests/data/pins/study.yaml.
struct Pin {
  std::string job;
  std::string kind;
  /// Relative: well above what another compiler or SIMD width changes, and well below the method's own error.
  double margin = 1e-8;
  /// Besides `seconds` and `message`.
  Words unpinned_columns;
  /// For results that mean something at one SIMD width only.
  std::optional<std::size_t> pack_width;
};

/// A hash of every bit, exponents from tiny separations, and counts in bins.
const Words rough_scores{"orbit_hash", "model_lyapunov", "true_lyapunov", "climate_error"};

const std::vector<Pin> pins{
    {.job = "orbit", .kind = "orbit"},
    // Standard errors and residuals are small differences, which magnify the rounding.
    {.job = "regime", .kind = "regime", .margin = 1e-6},
    {.job = "ffnn", .kind = "ffnn", .unpinned_columns = rough_scores},
    {.job = "legendre", .kind = "legendre", .margin = 1e-6, .unpinned_columns = rough_scores},
    {.job = "lenn-lm", .kind = "lenn", .margin = 1e-4, .unpinned_columns = {"evaluations_used"}},
    // A population draws its random numbers from one stream for each lane.
    {.job = "lenn-search", .kind = "lenn", .pack_width = 8}};

Words ids_of(const std::vector<CsvRow>& rows) {
  Words ids;
  for (const CsvRow& row : rows) ids.push_back(row.text("task"));
  return ids;
}

/// A line for each pinned cell that the row no longer has.
std::string differences(const Pin& pin, const CsvRow& pinned, const CsvRow& row) {
  std::string lines;
  for (const auto& [column, before] : pinned.cells) {
    if (column == "seconds" || column == "message" || contains(pin.unpinned_columns, column)) continue;
    const std::string now = row.cells.contains(column) ? row.text(column) : "(no such column)";
    if (!cells_agree(now, before, pin.margin))
      lines += fmt::format("  {} was {}, and is {}\n", column, before, now);
  }
  return lines;
}

class Pins : public testing::TestWithParam<Pin> {};

TEST_P(Pins, HoldTheIdsAndTheResults) {
  const Pin& pin = GetParam();
  const Workspace folder;
  folder.output_of("run -o pins.h5 " + shell_word(source_file("tests/data/pins/study.yaml").string()));
  const std::string exported = folder.output_of("export pins.h5 --job " + pin.job);
  const std::vector<CsvRow> rows = parse_csv(exported);
  const std::filesystem::path file = source_file("tests/data/pins/" + pin.job + ".csv");
  const std::vector<CsvRow> pinned =
      std::filesystem::exists(file) ? parse_csv(read_file(file)) : std::vector<CsvRow>{};
  const bool is_comparable = pin.pack_width.value_or(pack_width) == pack_width;

  if (ids_of(rows) != ids_of(pinned)) {
    const std::string fresh = fmt::format("{}/pins-{}.csv", BUILD_DIR, pin.job);
    std::ofstream(fresh) << exported;
    FAIL() << fmt::format(
        "The task ids of '{}' have changed, so users' stored rows would be computed again.\n"
        "If you only added a setting, give its SettingSpec an `implied` value, which keeps the ids.\n"
        "If you raised the job's revision or edited the pinned study, pin the new rows{}:\n  cp {} {}",
        pin.kind, is_comparable ? "" : fmt::format(", from a build with {} SIMD lanes", *pin.pack_width),
        fresh, file.string());
  }
  if (!is_comparable) GTEST_SKIP() << "the ids hold; the results are pinned at another SIMD width";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string changed = differences(pin, pinned[row], rows[row]);
    EXPECT_TRUE(changed.empty()) << fmt::format(
        "The results of '{}' have changed under the same task id, so an archive would mix old and new "
        "numbers:\n{}"
        "If you meant that, raise `revision` in the job's JobInfo, add a RevisionNote that says why, and run "
        "this "
        "test again. Do not edit {}.",
        pin.kind, changed, file.string());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Pins, testing::ValuesIn(pins), [](const auto& instance) {
  std::string name = instance.param.job;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
});

TEST(Revisions, EveryBuiltInJobIsPinnedAndExplainsEachOne) {
  for (const auto& job : builtin_catalogue().jobs) {
    const JobInfo info = job->info();
    EXPECT_THAT(pins, testing::Contains(testing::Field(&Pin::kind, info.kind)))
        << "add the job to tests/data/pins/study.yaml and to `pins` in this file";
    std::vector<unsigned> wanted;
    for (unsigned revision = 2; revision <= info.revision; ++revision) wanted.push_back(revision);
    std::vector<unsigned> explained;
    for (const RevisionNote& note : info.revision_notes) {
      if (!note.reason.empty()) explained.push_back(note.revision);
    }
    EXPECT_EQ(explained, wanted) << info.kind << " needs a RevisionNote for each revision after the first";
  }
}

}  // namespace
}  // namespace dynasweep::test
