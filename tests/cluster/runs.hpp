#pragma once

#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {

class Runs : public testing::Test {
 protected:
  /// Without a launcher for 0 ranks.
  static std::string command(int ranks, const std::string& arguments = "run study.yaml -o a.h5") {
    return fmt::format("{} {} {}", ranks == 0 ? "" : mpirun(ranks), probe_program(), arguments);
  }
  Finished probe(const std::string& arguments) const { return folder.shell(command(0, arguments)); }
  void write_study(int points, const std::string& jobs) const {
    folder.write("study.yaml", study_of(points, jobs));
  }
  std::string log() const { return read_file(folder.path("log")); }

  /// The results of a run that nothing disturbs.
  Snapshots unbroken(int ranks = 0) const {
    std::filesystem::remove(folder.path("unbroken.h5"));
    const Finished run = folder.shell(command(ranks, "run study.yaml -o unbroken.h5"));
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return snapshots_of(folder.path("unbroken.h5"));
  }

  /// Two tasks that end at once, and two that go on until they are stopped.
  void write_endless_study() const { write_study(2, "{kind: probe, pause: [0, 1000]}"); }

  Workspace folder;
  std::filesystem::path archive = folder.path("a.h5");
};

}  // namespace dynasweep::test
