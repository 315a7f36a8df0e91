#include "cluster/runs.hpp"

namespace dynasweep::test {
namespace {

double core_hours(const std::string& study) {
  const Workspace folder;
  folder.write("study.yaml", study);
  const std::string printed = folder.output_of("check study.yaml");
  return std::stod(printed.substr(printed.find("core-hours:") + 11));
}

/// An orbit that starts beyond `edge` escapes at once, and any other circles for ever.
std::string study_with(double edge, const std::string& job) {
  return fmt::format(
      "system: {{equations: {{x: v, v: -x, y: \"max(y - {}, 0)\"}}}}\n"
      "initial: {{x: 1, v: 0, y: {{from: 0.001, to: 1, count: 1e5}}}}\njobs: [{{{}, escape_radius: 10}}]\n",
      edge, job);
}

// The ratios are so large that no load on the machine can hide them; bench/estimates.sh has the fine ones.
TEST(Estimate, ChargesTheFullLengthOnlyToOrbitsThatLast) {
  for (const std::string job : {"kind: orbit, samples: 2, t_end: 1e7", "kind: regime, t_end: 1e7"}) {
    const double all_last = core_hours(study_with(2, job));
    EXPECT_LT(core_hours(study_with(-1, job)), 1e-3 * all_last) << job;
    const double few_last = core_hours(study_with(0.01, job));
    EXPECT_LT(few_last, 0.15 * all_last) << job;
    EXPECT_GT(few_last, 1e-3 * all_last) << job;
  }
}

TEST(Estimate, LetsOneOrbitThatEscapesFitAShortJob) {
  const Workspace folder;
  const std::string job = "\njobs: [{kind: orbit, samples: 2, t_end: 1e11, escape_radius: 10}]\n";
  folder.write("escapes.yaml", "system: {equations: {x: v, v: x}}\ninitial: [1, 0]" + job);
  folder.write("lasts.yaml", "system: {equations: {x: v, v: -x}}\ninitial: [1, 0]" + job);
  EXPECT_EQ(folder.dynasweep("check escapes.yaml --time 1m").exit_code, 0);
  EXPECT_EQ(folder.dynasweep("check lasts.yaml --time 1m").exit_code, 2);
}

}  // namespace
}  // namespace dynasweep::test
