// What the methods text and the figures make of the settings of an integration.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Integration : public testing::Test {
 protected:
  void run(const std::string& settings) const {
    folder.write("study.yaml",
                 fmt::format("system: {{parameters: {{w: 1}}, equations: {{x: w*v, v: -w*x}}}}\n"
                             "parameters: {{w: [1, 2]}}\ninitial: [1, 0]\njobs: [{{kind: orbit, {}}}]\n",
                             settings));
    folder.output_of("run study.yaml -o a.h5");
  }

  std::string methods(const std::string& options = "", const std::string& job = "orbit") const {
    folder.output_of("report a.h5 -o a.html " + options);
    const std::string page = read_file(folder.path("a.html"));
    const std::size_t start = page.find("<p>Job " + job);
    return page.substr(start, page.find("</p>", start) - start);
  }

  Workspace folder;
};

TEST_F(Integration, IsDescribedAsItWasSet) {
  run("t_start: 5, t_end: -3, transient: 2, tolerance: 1e-9, samples: 11");
  EXPECT_THAT(methods(),
              AllOf(HasSubstr("from t = 5 to t = -3, with a tolerance of 1e-09 relative to each variable"),
                    HasSubstr("Prince-Dormand 8(7) method and, where an orbit was stiff"),
                    HasSubstr("escaped only if it blows up"), HasSubstr("After a transient of 2"),
                    Not(HasSubstr("Other settings"))));
  run("t_end: 1, samples: 11, method: implicit, escape_radius: 7");
  EXPECT_THAT(methods(), AllOf(HasSubstr("Rodas5P"), Not(HasSubstr("Prince")), HasSubstr("norm passes 7."),
                               Not(HasSubstr("blows up"))));
  run("t_end: 1, samples: 11, method: [runge-kutta, implicit], escape_radius: [auto, 7]");
  EXPECT_THAT(
      methods(),
      AllOf(HasSubstr("With method = runge-kutta, steps were taken by the Prince-Dormand 8(7) method."),
            HasSubstr("With escape_radius = 7, an orbit counts as escaped once"), Not(HasSubstr("stiff"))));
}

TEST_F(Integration, OfARegimeIsDescribedWithItsVerdicts) {
  const auto methods_of = [this](const std::string& settings) {
    folder.write("study.yaml", fmt::format("system: lorenz\njobs: [{{kind: regime, {}}}]\n", settings));
    folder.output_of("run study.yaml -o a.h5");
    return methods("", "regime");
  };
  EXPECT_THAT(methods_of("precision: 0.1, maxima: z, escape_radius: auto"),
              AllOf(HasSubstr("until its verdict was settled"), HasSubstr("at most 0.1 of it"),
                    HasSubstr("drifts away for good"), HasSubstr("maxima of z in one period"),
                    Not(HasSubstr("auto")), Not(HasSubstr("transient")), Not(HasSubstr("Other settings"))));
  EXPECT_THAT(methods_of("transient: 3, t_max: 70"),
              AllOf(HasSubstr("transient of at least 3."), HasSubstr("beyond t = 70.")));
  EXPECT_THAT(methods_of("t_end: 50, t_max: 70"),
              AllOf(HasSubstr("to t = 50,"), HasSubstr("transient of 5."), HasSubstr("up to t = 70."),
                    HasSubstr("Without such evidence"), Not(HasSubstr("settled"))));
}

TEST_F(Integration, OfTheFirstReleaseIsDescribedAsItWasThen) {
  std::filesystem::copy_file(source_file("tests/data/release-0.1/escapes.h5"), folder.path("a.h5"));
  EXPECT_THAT(methods(), AllOf(HasSubstr("an absolute and relative tolerance"), Not(HasSubstr("Rodas5P"))));
  folder.output_of("run -o a.h5 " + shell_word(source_file("tests/data/release-0.1/escapes.yaml").string()));
  EXPECT_THAT(methods("--all"), AllOf(HasSubstr("With job_revision = 1, orbits were integrated to t = 1 by"),
                                      HasSubstr("With job_revision = 2, orbits were integrated from t = 0")));
}

TEST_F(Integration, IsDrawnFromAnyStartInEitherDirection) {
  for (const int heading : {1, -1}) {
    run(fmt::format("t_start: 100, t_end: {}, transient: 10, maxima: x, section: {{variable: v}}",
                    100 + 30 * heading));
    for (const char* figure : {"portrait", "section", "bifurcation", "series"})
      folder.output_of(fmt::format("plot a.h5 {} -o a.svg", figure));
    const auto tick = [&](int elapsed) { return HasSubstr(fmt::format(">{}</t", 100 + elapsed * heading)); };
    EXPECT_THAT(read_file(folder.path("a.svg")), AllOf(Not(tick(0)), tick(10), tick(30)));
  }
}

TEST_F(Integration, FarFromTimeZeroIsDrawnAgainstTheTimeSinceItsStart) {
  run("t_start: 1e7, t_end: 9999970");
  folder.output_of("plot a.h5 series -o a.svg");
  EXPECT_THAT(read_file(folder.path("a.svg")), AllOf(HasSubstr("t - 10000000"), HasSubstr("30</t")));
}

}  // namespace
}  // namespace dynasweep::test
