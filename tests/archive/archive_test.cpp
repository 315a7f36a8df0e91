#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hdf5.h>

#include "archive/probe_job.hpp"
#include "archive/settings_json.hpp"
#include "dynasweep/archive/lock.hpp"
#include "dynasweep/archive/merge.hpp"
#include "dynasweep/archive/prepare.hpp"
#include "dynasweep/archive/summary.hpp"
#include "dynasweep/archive/writer.hpp"
#include "dynasweep/config/study_file.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/sweep/execute.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string study(const std::string& rho, const std::string& jobs = "{kind: probe}") {
  return fmt::format("system: lorenz\nparameters: {{rho: {}}}\ninitial: [1, 2, 3]\njobs: [{}]\n", rho, jobs);
}

class Archive : public testing::Test {
 protected:
  sweep::Plan plan_of(const std::string& yaml) const {
    return sweep::Plan(config::load_study(folder.write("study.yaml", yaml), probe_catalogue()).study);
  }

  /// Runs the first `most` ranges of what is pending, and returns all that was.
  archive::Backlog run(const std::string& yaml, const std::string& name = "a.h5",
                       archive::Verify verify = archive::Verify::rows, std::size_t most = SIZE_MAX) const {
    const sweep::Plan plan = plan_of(yaml);
    archive::Backlog backlog = archive::prepare_archive(folder.path(name), plan, verify);
    archive::ArchiveWriter writer(folder.path(name), plan, archive::ArchiveWriter::Sharing::alone);
    for (const sweep::TaskRange& range :
         std::span(backlog.ranges).first(std::min(most, backlog.ranges.size()))) {
      writer.write({&range, 1}, plan.tasks(range), sweep::execute(plan, range));
    }
    writer.close();
    return backlog;
  }

  Snapshots rows(archive::Scope scope = archive::Scope::current) const { return snapshots_of(path, scope); }
  std::unique_ptr<ResultStore> open(archive::Scope scope = archive::Scope::current) const {
    return archive::open_archive(path, scope);
  }

  double first_value() const {
    const auto store = open();
    return store->read(store->jobs()[0], {"value"}).at("value").values[0];
  }

  /// Changes one bit where the number first stands in the file.
  void damage(double number) const {
    std::string bytes = read_file(path);
    bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(&number), sizeof number))) ^= 1;
    folder.write("a.h5", bytes);
  }

  Workspace folder;
  std::filesystem::path path = folder.path("a.h5");
};

TEST(SettingsJson, KeepsEveryValueAndWritesCountsAsIntegers) {
  Settings settings;
  settings.set("a", 150.0);
  settings.set("b", Numbers{0.1, 1e300, 5e-324});
  settings.set("c", "tab\t\"\\ \u03c9");
  settings.set("d", Words{"lm"});
  const std::string json = archive::to_json(settings);
  EXPECT_EQ(json, R"({"a":150,"b":[0.1,1e+300,5e-324],"c":"tab\t\"\\ ω","d":["lm"]})");
  EXPECT_EQ(archive::settings_from_json(json), settings);
}

TEST(SettingsJson, ReadsTheRawBytesOfVersion01AndRefusesDamage) {
  EXPECT_EQ(archive::settings_from_json("{\"a\":\"x\ty\xff\"}").word("a"), "x\ty\ufffd");
  for (const char* damaged : {"{\"a\":1", "[1]", "{\"a\":null}", "{\"a\":[1,\"b\"]}"})
    EXPECT_THAT([&] { archive::settings_from_json(damaged); },
                ThrowsMessage<std::runtime_error>(HasSubstr("damaged")));
}

TEST_F(Archive, GivesBackWhatTheJobGave) {
  const std::string yaml = study("[10, 20]", "{kind: probe, length: [3, 2000], repeats: 2}");
  run(yaml);
  const auto store = open();
  const StoredJob& job = store->jobs().at(0);
  const Frame frame =
      store->read(job, {"rho", "z_0", "repeat", "length", "tag", "shape", "value", "parity", "extra"});
  EXPECT_THAT(frame.at("rho").values, ElementsAre(10, 10, 20, 20, 10, 10, 20, 20));
  EXPECT_THAT(frame.at("repeat").values, ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
  EXPECT_THAT(frame.at("length").values, ElementsAre(3, 3, 3, 3, 2000, 2000, 2000, 2000));
  EXPECT_THAT(frame.at("z_0").values, testing::Each(3));
  EXPECT_THAT(frame.at("tag").spec.labels, ElementsAre("[1 2]"));
  EXPECT_THAT(frame.at("shape").spec.labels, ElementsAre(R"("3", \ long)", R"("2000", \ long)"));
  const sweep::Plan plan = plan_of(yaml);
  EXPECT_EQ(job.variants, plan.study().jobs[0].variants);
  for (std::size_t row = 0; row < 8; ++row) {
    const Records expected = sweep::execute(plan, {row, 1});
    EXPECT_EQ(frame.tasks[row], plan.tasks({row, 1}).ids[0]);
    EXPECT_EQ(frame.at("value").values[row], expected.cells(0)[0]);
    EXPECT_EQ(frame.at("parity").values[row], expected.cells(0)[1]);
    EXPECT_EQ(std::isnan(frame.at("extra").values[row]), row < 4);
    EXPECT_THAT(store->array(job, row, "ramp").values, testing::ElementsAreArray(expected.array(0, 0)));
  }
  EXPECT_THAT(store->provenance().studies, ElementsAre(plan.study().resolved_text));
  EXPECT_THAT([&] { store->read(job, {"valeu"}); }, ThrowsMessage<InputError>(HasSubstr("'value'")));
}

TEST_F(Archive, ShowsPendingTasksWithTheirInputsAndResumesThem) {
  const std::string yaml = study("[10, 20]", "{kind: probe, length: [3, 4]}");
  run(yaml, "a.h5", archive::Verify::rows, 1);
  const auto store = open();
  const Frame frame = store->read(store->jobs()[0], {"rho", "value"});
  EXPECT_THAT(frame.at("status").values, ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(frame.at("rho").values, ElementsAre(10, 20, 10, 20));
  EXPECT_TRUE(std::isnan(frame.at("value").values[2]));
  EXPECT_EQ(store->array(store->jobs()[0], 2, "ramp").rows(), 0);
  EXPECT_THAT([&] { store->task(frame.tasks[2].hex()); }, ThrowsMessage<InputError>(HasSubstr("pending")));
  EXPECT_THAT(archive::prepare_archive(path, plan_of(yaml)).ranges, ElementsAre(sweep::TaskRange{2, 2}));
}

TEST_F(Archive, FindsATaskByAUniquePrefix) {
  run(study("{from: 1, to: 40, count: 40}"));
  const auto store = open();
  const std::vector<TaskId> ids = store->read(store->jobs()[0], {}).tasks;
  const StoredTask task = store->task(ids[7].hex().substr(0, 9));
  EXPECT_EQ(task.id, ids[7]);
  EXPECT_THAT(task.row.at("rho").values, ElementsAre(8));
  EXPECT_EQ(task.settings.count("length"), 3);
  EXPECT_EQ(task.arrays.at("ramp").values, store->array(store->jobs()[0], 7, "ramp").values);
  std::map<char, int> starts;
  for (const TaskId& id : ids) ++starts[id.hex()[0]];
  const auto shared =
      std::find_if(starts.begin(), starts.end(), [](const auto& start) { return start.second > 1; });
  EXPECT_THAT([&] { store->task(std::string(1, shared->first)); },
              ThrowsMessage<InputError>(HasSubstr("ambiguous")));
  EXPECT_THROW(store->task("xyz"), InputError);
}

TEST_F(Archive, RunsOnlyTheNewTasksOfAnExtendedStudy) {
  run(study("[10, 30]"));
  const Snapshots before = rows();
  const std::string wider = study("[30, 20, 10]", "{kind: probe, length: [8, 3], repeats: 2}");
  EXPECT_EQ(run(wider).tasks, 10);
  EXPECT_TRUE(keeps_rows(rows(), before));
  run(wider, "fresh.h5");
  EXPECT_TRUE(same_results(rows(), snapshots_of(folder.path("fresh.h5"))));
}

TEST_F(Archive, RenamingAJobRecomputesNothing) {
  run(study("[10, 30]"));
  const archive::Backlog backlog = run(study("[10, 30]", "{kind: probe, name: other}"));
  EXPECT_EQ(backlog.tasks + backlog.earlier_rows, 0);
  EXPECT_EQ(open(archive::Scope::all)->jobs().at(0).name, "other");
}

TEST_F(Archive, KeepsTheRowsOfEarlierStudiesApartUntilTheyAreWantedAgain) {
  const std::string first = study("[10, 20, 30]", "{kind: probe, length: [3, 8]}");
  run(first);
  const Snapshots before = rows();
  EXPECT_EQ(run(study("20")).earlier_rows, 5);
  EXPECT_EQ(rows().size(), 1);
  EXPECT_EQ(open()->jobs()[0].variants.size(), 1);
  EXPECT_EQ(open(archive::Scope::all)->jobs().size(), 1);
  EXPECT_EQ(rows(archive::Scope::all), before);

  run("system: dynamo\ninitial: [0.8, 0.8, 0.01, 0.01]\njobs: [{kind: probe}]\n");
  EXPECT_EQ(open()->provenance().subject, "dynamo");
  EXPECT_EQ(open(archive::Scope::all)->jobs().at(1).name, "probe-2");
  EXPECT_EQ(archive::summarise_archive(path).earlier_rows, 6);

  EXPECT_EQ(run(first).tasks, 0);
  EXPECT_EQ(rows(), before);
  EXPECT_EQ(rows(archive::Scope::all).size(), 7);
}

TEST_F(Archive, RecomputesForANewArrayAndDiscardsNoOldOne) {
  run(study("[10, 20]"));
  const Snapshots before = rows();
  EXPECT_EQ(run(study("[10, 20, 30]", "{kind: probe, keep: []}")).tasks, 1);
  EXPECT_TRUE(keeps_rows(rows(), before));
  EXPECT_EQ(run(study("[10, 20, 30]", "{kind: probe, keep: [square]}")).lacking_arrays, 3);
  const std::string both = study("[10, 20, 30]", "{kind: probe, keep: [ramp, square]}");
  EXPECT_THAT(run(both).ranges, ElementsAre(sweep::TaskRange{2, 1}));
  const auto store = open();
  for (std::size_t row = 0; row < 3; ++row) {
    EXPECT_GE(store->array(store->jobs()[0], row, "ramp").rows(), 2);
    EXPECT_EQ(store->array(store->jobs()[0], row, "square").rows(), 1);
  }
}

TEST_F(Archive, StoresAnErrorWithItsMessageAndRetriesIt) {
  run(study("[10, 20]", "{kind: probe, throw_above: 15}"));
  const std::uint64_t mark = archive::summarise_archive(path).progress_mark;
  const std::string wider = study("[5, 10, 20]", "{kind: probe, throw_above: 15}");
  EXPECT_EQ(run(wider, "a.h5", archive::Verify::rows, 0).errors, 1);
  archive::JobSummary job =
      archive::summarise_archive(path, archive::Scope::current, archive::Detail::counts_and_causes).jobs[0];
  EXPECT_EQ(job.causes[Status::error].at("# is too high").first_message, "20 is too high");
  EXPECT_EQ(archive::summarise_archive(path).progress_mark, mark);
  EXPECT_THAT(run(wider).ranges, ElementsAre(sweep::TaskRange{0, 1}, sweep::TaskRange{2, 1}));
  EXPECT_NE(archive::summarise_archive(path).progress_mark, mark);
}

TEST_F(Archive, HidesAndRecomputesADamagedRowOrInput) {
  const std::string yaml = study("[10.125, 20]", "{kind: probe, keep: []}");
  run(yaml);
  const Snapshots before = rows();
  for (const double number : {first_value(), 10.125}) {
    damage(number);
    EXPECT_EQ(rows().size(), 1);
    EXPECT_EQ(archive::summarise_archive(path).damaged_rows, 1);
    EXPECT_THAT(run(yaml).ranges, ElementsAre(sweep::TaskRange{0, 1}));
    EXPECT_TRUE(same_results(rows(), before));
  }
}

TEST_F(Archive, ReportsADamagedArrayAndVerifyRecomputesIt) {
  const std::string yaml = study("[10, 20]");
  run(yaml);
  const Snapshots before = rows();
  damage(first_value() + 2);
  EXPECT_THAT([&] { rows(); }, ThrowsMessage<std::runtime_error>(HasSubstr("--verify")));
  EXPECT_EQ(run(yaml, "a.h5", archive::Verify::rows_and_arrays).damaged, 1);
  EXPECT_TRUE(same_results(rows(), before));

  damage(first_value() + 2);
  EXPECT_EQ(run(study("[10, 20, 30]")).tasks, 2);
  EXPECT_EQ(rows().size(), 3);
}

TEST_F(Archive, RefusesWhatItCannotReadAndLeavesItUntouched) {
  const auto expect_refusal = [&](const std::string& cause) {
    const std::string before = read_file(path);
    EXPECT_THAT([&] { run(study("10")); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_THAT([&] { open(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_EQ(read_file(path), before);
    std::filesystem::remove(path);
  };
  folder.write("a.h5", "my thesis");
  expect_refusal("not a dynasweep archive");
  folder.write("a.h5", "");
  expect_refusal("not a dynasweep archive");
  H5Fclose(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  expect_refusal("not a dynasweep archive");

  run(study("10"));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 8);
  expect_refusal("truncated");

  run(study("10"));
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "dynasweep_format", H5P_DEFAULT);
  const int next_format = 2;
  H5Awrite(attribute, H5T_NATIVE_INT, &next_format);
  H5Aclose(attribute);
  H5Fclose(file);
  expect_refusal("newer dynasweep");
}

TEST_F(Archive, AStopDuringARewriteLeavesItAsItWas) {
  run(study("10"));
  const std::string before = read_file(path);
  StopFlag stop;
  stop.request();
  EXPECT_THROW(archive::prepare_archive(path, plan_of(study("[10, 20]")), archive::Verify::rows, stop),
               Interrupted);
  EXPECT_EQ(read_file(path), before);
}

TEST_F(Archive, IsExtendedThroughALinkAndKeepsItsPermissions) {
  namespace fs = std::filesystem;
  fs::create_symlink("a.h5", folder.path("link.h5"));
  run(study("10"), "link.h5");
  const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, mine);
  run(study("[10, 20]"), "link.h5");
  EXPECT_EQ(rows().size(), 2);
  EXPECT_EQ(fs::status(path).permissions(), mine);
  const archive::ArchiveLock lock(folder.path("link.h5"), archive::ArchiveLock::Role::owner);
  EXPECT_TRUE(archive::ArchiveLock::is_held(path));
}

TEST_F(Archive, HoldsRowsWiderThanHdf5CanDescribe) {
  std::string parameters;
  for (int index = 0; index < 800; ++index)
    parameters += fmt::format("{}{}: {}, ", std::string(60, 'p'), index, index);
  const std::string yaml = fmt::format(
      "system: {{parameters: {{{}}}, equations: {{x: -x}}}}\ninitial: [7]\njobs: [{{kind: probe}}]\n",
      parameters);
  run(yaml);
  EXPECT_THAT(rows().begin()->second.content, HasSubstr("p99=99 x_0=7 "));
}

// Every later release must pass this with the file as it is. Its current study has rho 20, 30 and 40, of
// which the last throws, and lengths 3 and 8, of which the second never ran. An earlier study also had
// rho 10.
TEST_F(Archive, OfFormat1StillOpensAndLosesNoRowToANewStudy) {
  std::filesystem::copy_file(source_file("tests/data/format-1.h5"), path);
  const auto store = open();
  EXPECT_EQ(store->provenance().format_version, 1);
  EXPECT_EQ(store->provenance().subject, "lorenz");
  const StoredJob& job = store->jobs().at(0);
  const Frame frame = store->read(job, {"rho", "length", "value", "parity", "message"});
  EXPECT_THAT(frame.at("status").values, ElementsAre(1, 1, 6, 0, 0, 0));
  EXPECT_THAT(frame.at("rho").values, ElementsAre(20, 30, 40, 20, 30, 40));
  EXPECT_THAT(frame.at("length").values, ElementsAre(3, 3, 3, 8, 8, 8));
  EXPECT_THAT(frame.at("parity").spec.labels, ElementsAre("even", "odd"));
  EXPECT_THAT(frame.at("message").spec.labels, ElementsAre("40 is too high"));
  const auto value = static_cast<double>(frame.tasks[1].low >> 12);
  EXPECT_EQ(frame.at("value").values[1], value);
  EXPECT_EQ(store->array(job, 1, "ramp").values.back(), value + 2);
  const Snapshots all = rows(archive::Scope::all);
  EXPECT_EQ(all.size(), 4);
  run(study("99"));
  EXPECT_TRUE(keeps_rows(rows(archive::Scope::all), all));
}

TEST_F(Archive, MergesByTaskIdAndMakesBothStudiesCurrent) {
  run(study("[5, 10, 20]"), "one.h5");
  run(study("[10, 20, 40]"), "one.h5", archive::Verify::rows, 0);
  run(study("[20, 30, 40]", "{kind: probe, length: [3, 8]}"), "two.h5");
  const archive::MergeSummary summary =
      archive::merge_archives({folder.path("one.h5"), folder.path("two.h5")}, path);
  EXPECT_EQ(summary.tasks, 7);
  EXPECT_EQ(summary.shared, 1);
  EXPECT_EQ(summary.differing, 0);
  EXPECT_EQ(rows().size(), 7);
  EXPECT_EQ(open()->jobs().size(), 1);
  EXPECT_EQ(open()->provenance().studies.size(), 2);
  EXPECT_TRUE(
      keeps_rows(rows(archive::Scope::all), snapshots_of(folder.path("one.h5"), archive::Scope::all)));
  EXPECT_EQ(run(study("[5, 10, 20, 30, 40]")).tasks, 0);

  run("system: dynamo\ninitial: [0.8, 0.8, 0.01, 0.01]\njobs: [{kind: probe}]\n", "three.h5");
  EXPECT_THROW(archive::merge_archives({path, folder.path("three.h5")}, folder.path("four.h5")), InputError);
  EXPECT_FALSE(std::filesystem::exists(folder.path("four.h5")));
}

TEST_F(Archive, MergeKeepsTheFirstOfDifferingRowsAndAllOfAnExistingOutput) {
  run(study("[10, 20]"), "one.h5");
  const sweep::Plan plan = plan_of(study("[10, 20]"));
  const sweep::TaskRange both{0, 2};
  archive::prepare_archive(folder.path("two.h5"), plan);
  Records records = sweep::execute(plan, both);
  records.set(1, "value", -1);
  archive::ArchiveWriter writer(folder.path("two.h5"), plan, archive::ArchiveWriter::Sharing::alone);
  writer.write({&both, 1}, plan.tasks(both), records);
  writer.close();
  run(study("99"));
  EXPECT_EQ(archive::merge_archives({folder.path("two.h5"), folder.path("one.h5")}, path).differing, 1);
  EXPECT_EQ(rows(), snapshots_of(folder.path("two.h5")));
  EXPECT_EQ(rows(archive::Scope::all).size(), 3);
}

}  // namespace
}  // namespace dynasweep::test
