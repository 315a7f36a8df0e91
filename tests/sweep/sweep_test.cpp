#include <set>

#include <gtest/gtest.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/sweep/execute.hpp"
#include "dynasweep/sweep/messages.hpp"

namespace dynasweep::sweep {
namespace {

/// Copies rho into a column. It escapes at rho = 7, throws at rho = 13, and is interrupted at rho = 99.
class EchoJob final : public Job {
 public:
  EchoJob(bool stochastic, std::string column) : stochastic_(stochastic), column_(std::move(column)) {}

  JobInfo info() const override { return {.kind = "echo", .stochastic = stochastic_}; }
  std::vector<SettingSpec> settings(const Subject& /*subject*/) const override { return {}; }
  Outputs outputs(const Subject& /*subject*/, const Settings& /*settings*/) const override {
    return {.columns = {{column_}}, .arrays = {{"copy", "", {"rho"}, 1}}};
  }
  Demand demand(const Subject& /*subject*/, const Settings& /*settings*/) const override { return {}; }

  void run(const Batch& batch, Records& records) const override {
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const double rho = batch.points[row].parameters[1];
      if (rho == 13) throw std::runtime_error("unlucky");
      if (rho == 99) throw Interrupted{};
      records.set(row, column_, rho);
      records.store(row, "copy", {rho});
      records.finish(row, rho == 7 ? Status::escaped : Status::ok, "far away");
    }
  }

 private:
  bool stochastic_;
  std::string column_;
};

Plan plan_over(const Numbers& rho, std::uint64_t repeats = 1, std::uint64_t seed = 0,
               const std::string& column = "echo") {
  Study study{.subject = {builtin_system("lorenz")}, .points = PointSet({10, 28, 3, 1, 1, 1}), .seed = seed};
  study.points.add_axis({1}, rho);
  study.jobs.push_back({"echo", std::make_shared<EchoJob>(repeats > 1, column), {Settings()}, repeats});
  return Plan(std::move(study));
}

std::vector<TaskId> ids_of(const Plan& plan) { return plan.tasks({0, plan.size()}).ids; }

Numbers points_of(const PointSet& points, std::uint64_t first, std::uint64_t count) {
  Numbers coordinates(count * points.width());
  points.fill(first, coordinates);
  return coordinates;
}

PointSet sampled(SampleMethod method, std::uint64_t count, std::uint64_t seed = 0) {
  PointSet points({0, 0});
  points.set_sample({method, count, seed, {{0, 0, 1}, {1, 0, 1}}});
  return points;
}

TEST(PointSet, TheLastAxisVariesFastestAndTiesFollow) {
  PointSet points({0, 0, 0, 9});
  points.add_axis({0}, {1, 2});
  points.add_axis({1}, {3, 4, 5});
  points.tie(2, 1);
  EXPECT_EQ(points.size(), 6);
  EXPECT_EQ(points_of(points, 2, 2), (Numbers{1, 5, 5, 9, 2, 3, 3, 9}));
}

TEST(PointSet, SobolPutsOnePointInEachCell) {
  for (const std::uint64_t seed : {0, 7}) {
    const Numbers drawn = points_of(sampled(SampleMethod::sobol, 64, seed), 0, 64);
    std::set<std::pair<int, int>> cells;
    for (std::size_t i = 0; i < drawn.size(); i += 2) cells.emplace(8 * drawn[i], 8 * drawn[i + 1]);
    EXPECT_EQ(cells.size(), 64);
  }
}

TEST(PointSet, ADrawDependsOnItsIndexAndSeedAlone) {
  for (const SampleMethod method : {SampleMethod::sobol, SampleMethod::random}) {
    const Numbers all = points_of(sampled(method, 20), 0, 20);
    for (std::size_t i = 0; i < 20; ++i)
      EXPECT_EQ(points_of(sampled(method, 1000), i, 1), (Numbers{all[2 * i], all[2 * i + 1]}));
    EXPECT_NE(points_of(sampled(method, 20, 1), 0, 20), all);
  }
}

TEST(Plan, AnIdFollowsTheContentAndNotThePlace) {
  EXPECT_EQ(ids_of(plan_over({5, 6}))[1], ids_of(plan_over({6}))[0]);
  EXPECT_NE(ids_of(plan_over({5})), ids_of(plan_over({6})));
  EXPECT_EQ(ids_of(plan_over({5}, 1, 1)), ids_of(plan_over({5}, 1, 2)));
  EXPECT_NE(ids_of(plan_over({5}, 2, 1)), ids_of(plan_over({5}, 2, 2)));
  EXPECT_EQ(ids_of(plan_over({5, 6}, 2))[3], plan_over({5, 6}, 5).tasks({6, 3}).ids[0]);
}

TEST(Plan, RefusesTwoColumnsOfOneName) { EXPECT_THROW(plan_over({5}, 1, 0, "seconds"), InputError); }

TEST(Plan, LetsAJobUseAParametersNameWithoutChangingAnId) {
  const Plan plan = plan_over({5}, 1, 0, "rho");
  EXPECT_EQ(ids_of(plan), ids_of(plan_over({5})));
  EXPECT_EQ(execute(plan, {0, 1}).cells(0)[0], 5);
}

TEST(Execute, ATaskThatThrowsFailsAlone) {
  const Plan plan = plan_over({1, 13, 2, 7});
  const Records records = execute(plan, {0, 4});
  EXPECT_EQ(records.status(0), Status::ok);
  EXPECT_EQ(records.status(1), Status::error);
  EXPECT_EQ(records.message(1), "unlucky");
  EXPECT_EQ(records.cells(2)[0], 2);
  EXPECT_EQ(records.array(2, 0)[0], 2);
  EXPECT_GE(records.seconds(2), 0);
  EXPECT_EQ(records.message(2), "");
  EXPECT_EQ(records.message(3), "far away");
}

TEST(Messages, HaveOneCauseIfOnlyTheirNumbersDiffer) {
  EXPECT_EQ(cause_of("at t = -1.5e-07, x2 blows up"), cause_of("at t = 30, x2 blows up"));
  EXPECT_NE(cause_of("at t = 1, x2 blows up"), cause_of("at t = 1, x3 blows up"));
  EXPECT_EQ(cause_of("1e999 -"), "# -");
}

TEST(Execute, AnInterruptionKeepsWhatWasFinished) {
  const Plan plan = plan_over({1, 99, 2});
  const Records records = execute(plan, {0, 3});
  EXPECT_EQ(records.status(0), Status::ok);
  EXPECT_EQ(records.status(1), Status::pending);
  EXPECT_EQ(records.status(2), Status::pending);
}

}  // namespace
}  // namespace dynasweep::sweep
