// The example extension of version 0.1, which released_example/ holds unchanged, against today's library.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

class ReleasedExample : public testing::Test {
 protected:
  /// Configures and builds it with these options of CMake, and checks that it runs and that nothing warned.
  void expect_to_work(const std::string& options) const {
    const std::filesystem::path example = source_file("tests/project/released_example");
    const Finished build = folder.shell(
        fmt::format("{0} -S {1} -B build -DCMAKE_CXX_COMPILER={2} {3} && {0} --build build --parallel 2",
                    shell_word(CMAKE), shell_word(example.string()), shell_word(COMPILER), options));
    ASSERT_EQ(build.exit_code, 0) << build.out << build.err;
    EXPECT_THAT(build.err, testing::Not(testing::ContainsRegex("[Ww]arning|note:")));

    const Finished run =
        folder.shell(fmt::format("{} build/my_sweep run {} -o own.h5 && build/my_sweep table own.h5",
                                 mpirun(2), shell_word((example / "study.yaml").string())));
    ASSERT_EQ(run.exit_code, 0) << run.err;
    EXPECT_THAT(run.out, testing::HasSubstr("periodic"));
    const auto rows = parse_csv(folder.shell("build/my_sweep export own.h5 --job period").out);
    ASSERT_EQ(rows.size(), 3);
    EXPECT_NEAR(rows[1].number("period"), 6.6632868593, 1e-8);
  }

  Workspace folder;
};

TEST_F(ReleasedExample, WorksThroughFetchContent) {
  // With a source folder, FetchContent builds the files as they are now, and never looks at the URL.
  expect_to_work("-DDYNASWEEP_GIT_URL=unused -DFETCHCONTENT_SOURCE_DIR_DYNASWEEP=" +
                 shell_word(source_file(".").string()));
}

TEST_F(ReleasedExample, WorksThroughFindPackage) {
  const Finished install =
      folder.shell(fmt::format("{} --install {} --prefix prefix", shell_word(CMAKE), shell_word(BUILD_DIR)));
  ASSERT_EQ(install.exit_code, 0) << install.err;
  expect_to_work("-DCMAKE_PREFIX_PATH=$PWD/prefix");
}

}  // namespace
}  // namespace dynasweep::test
