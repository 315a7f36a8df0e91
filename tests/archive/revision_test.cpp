// What becomes of an archive's rows when their job gains a setting or a revision.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hdf5.h>

#include "archive/probe_job.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class JobVersions : public testing::Test {
 protected:
  /// All that the program with this version of the probe job prints.
  std::string probe(ProbeVersion version, const std::string& arguments) const {
    const Finished run = folder.shell(fmt::format("PROBE_VERSION={} {} {}", static_cast<int>(version),
                                                  shell_word(PROBE_PROGRAM), arguments));
    EXPECT_EQ(run.exit_code, 0) << arguments << ": " << run.err;
    return run.out + run.err;
  }

  void write_study(const std::string& rho, const std::string& settings = "") const {
    folder.write(
        "study.yaml",
        fmt::format("system: lorenz\nparameters: {{rho: {}}}\nseed: 5\njobs: [{{kind: probe, {}}}]\n", rho,
                    settings));
  }
  std::string run(ProbeVersion version, const std::string& archive = "a.h5") const {
    return probe(version, "run study.yaml -o " + archive);
  }
  std::string check(ProbeVersion version) const { return probe(version, "check study.yaml -o a.h5"); }

  Words column(const std::string& name, const std::string& arguments = "a.h5") const {
    Words cells;
    for (const CsvRow& row :
         parse_csv(folder.output_of(fmt::format("export {} --columns {}", arguments, name))))
      cells.push_back(row.text(name));
    return cells;
  }

  /// Leaves the archive as version 0.1 would have written it.
  void remove_stored_revision() const {
    const hid_t file = H5Fopen(folder.path("a.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    for (const char* name : {"revision", "implied_settings"})
      ASSERT_GE(H5Adelete_by_name(file, "jobs/probe", name, H5P_DEFAULT), 0);
    H5Fclose(file);
  }

  using enum ProbeVersion;
  Workspace folder;
};

TEST_F(JobVersions, ANewSettingAtItsImpliedValueKeepsTheRows) {
  write_study("[10, 20]");
  run(first);
  const Words seconds = column("seconds");
  EXPECT_THAT(run(with_scale), HasSubstr("nothing to run"));
  write_study("[10, 20]", "scale: [1, 3]");
  EXPECT_THAT(run(with_scale), HasSubstr("running 2 of 4 tasks"));
  EXPECT_THAT(column("scale"), ElementsAre("1", "1", "3", "3"));
  EXPECT_THAT(column("seconds"), ElementsAre(seconds[0], seconds[1], testing::_, testing::_));
}

TEST_F(JobVersions, RowsThatLackANewSettingShowItsImpliedValue) {
  write_study("[10, 20]");
  run(first);
  EXPECT_EQ(probe(with_scale, "predict a.h5 --task " + column("task")[0]), "scale\n1\n");
  write_study("[20]", "scale: [1, 3]");
  run(with_scale, "b.h5");
  folder.output_of("merge a.h5 b.h5 -o both.h5");
  EXPECT_THAT(column("scale", "both.h5"), ElementsAre("1", "1", "3"));
  run(with_scale);
  EXPECT_THAT(column("scale", "a.h5 --all"), ElementsAre("1", "3", "1"));
}

TEST_F(JobVersions, ANewRevisionSaysWhatItRecomputesAndKeepsTheOldRowsApart) {
  write_study("[10, 20, 30]", "repeats: 2");
  run(first);
  remove_stored_revision();
  const Snapshots before = snapshots_of(folder.path("a.h5"));
  // Of these 18 tasks, the archive has had two points, two repeats and one length.
  write_study("[20, 30, 40]", "repeats: 3, length: [3, 4]");
  const std::string notice =
      "4 tasks of job 'probe' will be recomputed, as the job went from revision 1 to 2: it has a new method.";
  const std::string bytes = read_file(folder.path("a.h5"));
  EXPECT_THAT(check(second), HasSubstr("\n" + notice));
  EXPECT_EQ(read_file(folder.path("a.h5")), bytes);
  EXPECT_THAT(run(second), HasSubstr("\n" + notice));
  EXPECT_THAT(check(second), Not(HasSubstr("recomputed")));

  const Snapshots all = snapshots_of(folder.path("a.h5"), archive::Scope::all);
  for (const auto& [id, row] : before) EXPECT_EQ(all.at(id).seconds, row.seconds);
  EXPECT_THAT(column("job_revision", "a.h5 --all --where 'method == old'"),
              ElementsAre("1", "1", "1", "1", "1", "1"));
  EXPECT_THAT(column("job_revision", "a.h5 --all --where 'method == auto'"),
              testing::AllOf(testing::SizeIs(18), Each("2")));
  EXPECT_THAT(folder.output_of("export a.h5"), Not(HasSubstr("job_revision")));
}

TEST_F(JobVersions, EachTaskCountsUnderItsLatestRevisionWithEveryReasonSince) {
  write_study("[10, 20, 30]");
  run(first);
  write_study("[30]");
  run(second);
  write_study("[10, 20, 30]");
  const std::string said = check(third);
  EXPECT_THAT(
      said,
      HasSubstr(
          "1 task of job 'probe' will be recomputed, as the job went from revision 2 to 3: it was wrong."));
  EXPECT_THAT(said, HasSubstr("2 tasks of job 'probe' will be recomputed, as the job went from revision 1 to "
                              "3: it has a new method; it was wrong."));
}

TEST_F(JobVersions, ARevisionThatWasNotStoredIsFoundFromTheIds) {
  write_study("[10]");
  run(second);
  remove_stored_revision();
  EXPECT_THAT(check(second), Not(HasSubstr("recomputed")));
  EXPECT_THAT(check(third), HasSubstr("from revision 2 to 3"));
}

}  // namespace
}  // namespace dynasweep::test
