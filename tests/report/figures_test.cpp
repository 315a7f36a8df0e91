// What each figure hands to gnuplot, against what `export` gives for the same archive.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>
#include <sstream>

#include <gmock/gmock.h>

#include "dynasweep/core/value.hpp"
#include "every_job.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSubsetOf;
using testing::Pointwise;

/// One clause of a plot command: the columns that its `using` picks from its file, in that order.
using Layer = std::vector<Numbers>;

Layer read_layer(const std::string& data, const std::string& picks) {
  std::vector<std::size_t> places;
  std::istringstream fields(picks);
  for (std::string field; std::getline(fields, field, ':');) {
    const bool is_constant = field.front() == '(';
    if (!is_constant) places.push_back(std::stoul(field) - 1);
  }
  Layer layer(places.size());
  std::istringstream lines(data);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.front() == '#') continue;
    Numbers row;
    std::istringstream cells(line);
    for (std::string cell; cells >> cell;) row.push_back(std::stod(cell));
    for (std::size_t index = 0; index < places.size(); ++index) layer[index].push_back(row.at(places[index]));
  }
  return layer;
}

Numbers column(const std::vector<CsvRow>& rows, const std::string& name) {
  Numbers values;
  for (const CsvRow& row : rows) values.push_back(row.number(name));
  return values;
}

Layer columns(const std::vector<CsvRow>& rows, const Words& names) {
  Layer layer;
  for (const std::string& name : names) layer.push_back(column(rows, name));
  return layer;
}

std::vector<std::pair<double, double>> points_of(const Layer& layer) {
  std::vector<std::pair<double, double>> points;
  for (std::size_t row = 0; row < layer[0].size(); ++row) points.emplace_back(layer[0][row], layer[1][row]);
  return points;
}

double median_of(Numbers values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

class Figures : public testing::Test {
 protected:
  Figures() { workspace_.run_study(every_job, "regime"); }

  /// In the order of the script. Also draws the figure, and keeps the script and the image.
  std::vector<Layer> plot(const std::string& arguments) {
    workspace_.output_of("plot study.h5 " + arguments + " -o figure.svg --keep sources");
    image_ = read_file(workspace_.path("figure.svg"));
    script_ = read_file(workspace_.path("sources/figure.gp"));
    const std::regex clause(R"('(data\d+\.txt)' using (\S+))");
    std::vector<Layer> layers;
    for (std::sregex_iterator match(script_.begin(), script_.end(), clause), end; match != end; ++match)
      layers.push_back(read_layer(read_file(workspace_.path("sources/" + match->str(1))), match->str(2)));
    return layers;
  }

  bool shows(const std::string& text) const { return image_.find(text) != std::string::npos; }

  std::vector<CsvRow> exported(const std::string& arguments) const {
    return parse_csv(workspace_.output_of("export study.h5 " + arguments));
  }

  /// The array of the run with the lowest score.
  std::vector<CsvRow> best_array(const std::string& choice, const std::string& score,
                                 const std::string& array) const {
    const CsvRow best =
        std::ranges::min(exported(choice), {}, [&](const CsvRow& row) { return row.number(score); });
    return exported("--task " + best.text("task") + " --array " + array);
  }

  const std::string point_ = " --where 'rho == 28 and x_0 == 1'";
  const std::string network_ = " --job ffnn --where 'rho == 28 and x_0 == 1 and architecture == [6 3]'";
  Workspace workspace_;
  std::string image_;
  std::string script_;
};

TEST_F(Figures, AMapPaintsEachCellWithItsRegime) {
  // The centres of the cells, and the places of fixed_point and chaotic among the regimes.
  const Layer cells = plot("map").at(0);
  Numbers rho;
  Numbers start;
  for (std::size_t cell = 0; cell < cells[0].size(); ++cell) {
    rho.push_back((cells[2][cell] + cells[3][cell]) / 2);
    start.push_back((cells[4][cell] + cells[5][cell]) / 2);
  }
  EXPECT_THAT(rho, ElementsAre(10, 28, 10, 28));
  EXPECT_THAT(start, ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(cells.at(6), ElementsAre(0, 3, 0, 3));
  EXPECT_THAT(script_, HasSubstr("(0 '#009e73', 1 '#56b4e9', 2 '#0072b2', 3 '#d55e00'"));
  EXPECT_TRUE(shows("fixed_point"));
}

TEST_F(Figures, AMapOfRepeatsShowsTheirMedian) {
  const Layer cells = plot("map --metric test_mse --job ffnn --where 'architecture == [6 3]'").at(0);
  EXPECT_DOUBLE_EQ(cells.at(6).at(1), median_of(column(exported(network_), "test_mse")));
  EXPECT_TRUE(shows("test MSE"));
}

TEST_F(Figures, AMapOfOneInputIsTheExponentInALayerForEachRegime) {
  const std::vector<CsvRow> rows = exported("--job regime --where 'x_0 == 1'");
  EXPECT_THAT(plot("map --where 'x_0 == 1'"), ElementsAre(columns({rows.at(0)}, {"rho", "lyapunov_1"}),
                                                          columns({rows.at(1)}, {"rho", "lyapunov_1"})));
  EXPECT_TRUE(shows("chaotic"));
}

TEST_F(Figures, ABifurcationDiagramHoldsTheMaxima) {
  std::vector<std::pair<double, double>> maxima;
  for (const CsvRow& orbit : exported("--job orbit --where 'x_0 == 1'")) {
    for (const CsvRow& event : exported("--array maxima --task " + orbit.text("task")))
      maxima.emplace_back(orbit.number("rho"), event.number("z"));
  }
  const Layer cloud = plot("bifurcation --where 'x_0 == 1'").at(0);
  EXPECT_THAT(points_of(cloud), IsSubsetOf(maxima));
  // A maximum may be left out only if another hides it, at a thousand dots to the axis.
  const double dot = 1.1e-3 * (std::ranges::max(cloud[1]) - std::ranges::min(cloud[1]));
  for (const auto& [rho, z] : maxima)
    EXPECT_THAT(points_of(cloud), testing::Contains(testing::Pair(rho, DoubleNear(z, dot))));
  EXPECT_TRUE(shows("maxima of z"));
}

TEST_F(Figures, SeriesAndPortraitsHoldTheSeries) {
  const std::vector<CsvRow> series = exported("--job orbit --array series" + point_);
  EXPECT_THAT(plot("series" + point_), ElementsAre(columns(series, {"t", "x"}), columns(series, {"t", "y"}),
                                                   columns(series, {"t", "z"})));
  EXPECT_TRUE(shows(">z<"));
  EXPECT_THAT(plot("portrait --x z --y x --z y" + point_), ElementsAre(columns(series, {"z", "x", "y"})));
  EXPECT_TRUE(shows(">z<"));
}

TEST_F(Figures, ASectionHoldsTheCrossingsInTheOtherVariables) {
  const std::vector<CsvRow> crossings = exported("--job orbit --array section" + point_);
  ASSERT_FALSE(crossings.empty());
  EXPECT_THAT(plot("section" + point_), ElementsAre(columns(crossings, {"x", "y"})));
  EXPECT_TRUE(shows("section z = 9"));
}

TEST_F(Figures, ArchitecturesShowsEachRunTheMediansAndTheBaselines) {
  const std::vector<CsvRow> rows = exported("--job ffnn" + point_);
  const Numbers errors = column(rows, "test_mse");
  ASSERT_EQ(errors.size(), 4);
  const std::vector<Layer> layers = plot("architectures --job ffnn" + point_);
  ASSERT_EQ(layers.size(), 5);
  EXPECT_EQ(layers[1][0], errors);
  EXPECT_THAT(layers[1][1], Pointwise(DoubleNear(0.3), {2, 2, 1, 1}));
  EXPECT_DOUBLE_EQ(layers[2][0].front(), (errors[0] + errors[1]) / 2);
  EXPECT_DOUBLE_EQ(layers[2][0].back(), (errors[2] + errors[3]) / 2);
  EXPECT_THAT(layers[3][0], Each(rows[0].number("persistence_mse")));
  EXPECT_THAT(layers[4][0], Each(rows[0].number("linear_mse")));
  EXPECT_TRUE(shows("next = current"));
}

TEST_F(Figures, LearningShowsTheBestRepeatAndMarksItsKeptEpoch) {
  const std::vector<CsvRow> history = best_array(network_, "val_mse", "history");
  const CsvRow kept = std::ranges::min(history, {}, [](const CsvRow& row) { return row.number("val_mse"); });
  EXPECT_THAT(plot("learning" + network_),
              ElementsAre(columns(history, {"epoch", "train_mse"}), columns(history, {"epoch", "val_mse"}),
                          columns(history, {"epoch", "test_mse"}), columns({kept}, {"epoch", "val_mse"})));
  EXPECT_TRUE(shows("validation"));
}

TEST_F(Figures, PredictionShowsTheTruthTheModelAndTheirDistance) {
  const std::vector<CsvRow> rows = best_array(network_, "val_mse", "prediction");
  Numbers one_step;
  Numbers closed_loop;
  for (const CsvRow& row : rows) {
    one_step.push_back(std::abs(row.number("y_predicted") - row.number("y")));
    closed_loop.push_back(std::abs(row.number("y_forecast") - row.number("y")));
  }
  const Numbers times = column(rows, "t");
  EXPECT_THAT(
      plot("prediction --y y" + network_),
      ElementsAre(columns(rows, {"t", "y_forecast"}), columns(rows, {"t", "y"}),
                  columns(rows, {"t", "y_predicted"}), Layer{times, one_step}, Layer{times, closed_loop}));
  EXPECT_TRUE(shows("closed loop"));
}

TEST_F(Figures, ScatterAndThePredictedPortraitShowTheTestPart) {
  const std::vector<CsvRow> rows = best_array(network_, "val_mse", "prediction");
  EXPECT_EQ(plot("scatter --y z" + network_).at(0), columns(rows, {"z", "z_predicted"}));
  EXPECT_THAT(plot("predicted-portrait --x x --y z" + network_),
              ElementsAre(columns(rows, {"x", "z"}), columns(rows, {"x_predicted", "z_predicted"}),
                          columns(rows, {"x_forecast", "z_forecast"})));
}

TEST_F(Figures, SkillShowsEachModelsErrorAgainstTheLeadTime) {
  const std::vector<CsvRow> rows = best_array(network_, "val_mse", "skill");
  const std::vector<Layer> layers = plot("skill" + point_);
  ASSERT_EQ(layers.size(), 4);
  EXPECT_THAT(layers, testing::Contains(columns(rows, {"lead", "median"})));
  EXPECT_THAT(layers.back()[1], Each(0.4));
  EXPECT_TRUE(shows("degree 2"));
}

TEST_F(Figures, ClimateShowsAFreeRunBesideTheTruth) {
  const std::string expansion = " --job legendre" + point_;
  const std::vector<CsvRow> run = best_array(expansion, "val_mse", "free_run");
  const std::vector<Layer> layers = plot("climate --y z" + expansion);
  ASSERT_EQ(layers.size(), 4);
  Layer truth = columns(run, {"t", "z"});
  for (double& time : truth[0]) time -= run.front().number("t");
  EXPECT_EQ(layers[0], truth);
  EXPECT_EQ(layers[1], columns(run, {"t", "z_free"}));
  const Numbers& values = layers[2][0];
  EXPECT_NEAR(std::reduce(layers[2][1].begin(), layers[2][1].end()) * (values[1] - values[0]), 1, 1e-9);
}

TEST_F(Figures, SolutionShowsTheNetworkOnTheReferenceAndItsError) {
  const std::vector<CsvRow> rows = best_array("--job lenn" + point_, "fitness", "solution");
  const std::vector<Layer> layers = plot("solution --y z" + point_);
  ASSERT_EQ(layers.size(), 3);
  EXPECT_EQ(layers[0], columns(rows, {"t", "z_reference"}));
  EXPECT_EQ(layers[1][0].size(), 21);
  EXPECT_THAT(points_of(layers[1]), IsSubsetOf(points_of(columns(rows, {"t", "z"}))));
  EXPECT_EQ(layers[2], columns(rows, {"t", "z_error"}));
  EXPECT_TRUE(shows("absolute error"));
}

TEST_F(Figures, ConvergenceShowsEachRunAndEndsAtTheirMedian) {
  Numbers last_fitness;
  for (const CsvRow& run : exported("--job lenn" + point_))
    last_fitness.push_back(exported("--array history --task " + run.text("task")).back().number("fitness"));
  const std::vector<Layer> layers = plot("convergence" + point_);
  ASSERT_EQ(layers.size(), 2);
  EXPECT_EQ(layers[0], columns(exported("--job lenn --array history" + point_), {"evaluations", "fitness"}));
  EXPECT_DOUBLE_EQ(layers[1][1].back(), median_of(last_fitness));
  EXPECT_TRUE(shows("evaluations"));
}

TEST_F(Figures, WeightsShowsOneVariableOfTheFirstWindow) {
  std::vector<CsvRow> rows = best_array("--job lenn" + point_, "fitness", "weights");
  const CsvRow first = rows.front();
  std::erase_if(rows, [&](const CsvRow& row) {
    return row.text("window") != first.text("window") ||
           row.number("variable") != first.number("variable") + 1;
  });
  const std::vector<Layer> layers = plot("weights --y y" + point_);
  ASSERT_EQ(layers.size(), 3);
  EXPECT_THAT(layers[0][0], Pointwise(DoubleNear(1e-12), column(rows, "neuron")));
  EXPECT_EQ((Layer{layers[0][1], layers[1][1], layers[2][1]}), columns(rows, {"phi", "omega", "beta"}));
  EXPECT_TRUE(shows("neuron"));
}

TEST_F(Figures, AHistogramCountsEachRunInItsBin) {
  const Numbers errors = column(exported("--job ffnn --where 'architecture == [6 3]'"), "test_mse");
  const Layer bars = plot("histogram --job ffnn --where 'architecture == [6 3]' --by architecture").at(0);
  const Numbers& counts = bars.at(1);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const auto is_inside = [&](double error) { return bars[2][bin] <= error && error < bars[3][bin]; };
    EXPECT_EQ(counts[bin], std::ranges::count_if(errors, is_inside));
  }
  EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 8);
  EXPECT_TRUE(shows("test MSE"));
}

TEST_F(Figures, RunsShowsTheSolversErrorsInStudyOrder) {
  const std::vector<CsvRow> rows = exported("--job lenn" + point_);
  EXPECT_THAT(plot("runs --y z" + point_),
              ElementsAre(Layer{{1, 2}, column(rows, "z_mse")}, Layer{{1, 2}, column(rows, "z_tic")}));
  EXPECT_TRUE(shows("TIC of z"));
}

}  // namespace
}  // namespace dynasweep::test
