#pragma once

#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {

/// With stand-ins for SLURM's commands, which note how they were called.
class MockedSlurm : public testing::Test {
 protected:
  MockedSlurm() {
    std::filesystem::create_directory(folder.path("bin"));
    stand_in("sbatch", R"(cat >submitted; printf '%s\n' "$@" >arguments; echo '41;cluster')");
    stand_in("scontrol", R"([ "$1" = requeue ] && echo "$@" >requeued)");
    stand_in("srun", "exit 1");
    leave_time("1-02:03:04");
  }

  void stand_in(const std::string& name, const std::string& body) const {
    std::filesystem::permissions(folder.write("bin/" + name, "#!/bin/sh\n" + body),
                                 std::filesystem::perms::owner_all);
  }
  /// Like the real one, it hides the job if the user's profile names another partition.
  void leave_time(const std::string& left) const {
    stand_in("squeue", fmt::format(R"(echo "$@" >>asked; [ -z "$SQUEUE_PARTITION" ] || exit 0
                                      case "$*" in *%L) echo {} ;; *%T) echo RUNNING ;; esac)",
                                   left));
  }
  Finished shell(const std::string& command) const {
    return folder.shell("export PATH=$PWD/bin:$PATH; " + command);
  }
  Finished submit(const std::string& arguments) const {
    return shell(probe_program() + " submit " + arguments);
  }

  Workspace folder;
};

}  // namespace dynasweep::test
