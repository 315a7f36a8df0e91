#include "figures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "../models/curves.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

/// One plane of a portrait: two variables, or one against its own past.
struct View {
  std::string x, y;
  std::size_t lag = 0;
};

/// The mean squared change over that many samples, in variances. It is 2 for unrelated values.
double change_over(const Numbers& values, std::size_t lag) {
  Numbers known, squares;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (std::isnan(values[index])) continue;
    known.push_back(values[index]);
    if (index >= lag && !std::isnan(values[index - lag]))
      squares.push_back(std::pow(values[index] - values[index - lag], 2));
  }
  return summarise(std::move(squares)).mean / std::pow(summarise(std::move(known)).deviation, 2);
}

/// About a sixth of a turn: the first lag at which the autocorrelation is below a half.
std::size_t portrait_lag(const Numbers& values) {
  std::size_t lag = 1;
  while (lag < values.size() / 4 && change_over(values, lag) < 1) ++lag;
  return lag;
}

/// Lines between the states of a map, or of a coarsely sampled flow, would hide the attractor.
bool jumps(const View& view, const Array& prediction) {
  // That of a sine with about twelve samples in a turn.
  constexpr double smooth_change = 0.25;
  return change_over(pooled(prediction, {view.x}), 1) > smooth_change ||
         change_over(pooled(prediction, {view.y}), 1) > smooth_change;
}

std::vector<View> views_of(const Scene& scene, const Array& prediction, const Words& variables) {
  std::vector<View> views;
  if (!scene.request.x.empty()) {
    for (const std::string& variable : variables) {
      if (variable != scene.request.x) views.push_back({scene.request.x, variable});
    }
  } else {
    for (std::size_t index = 0; index + 1 < variables.size(); index += 2)
      views.push_back({variables[index], variables[index + 1]});
    if (variables.size() % 2 == 1 && variables.size() > 1)
      views.push_back({variables.front(), variables.back()});
  }
  if (views.empty())
    views.push_back(
        {variables.front(), variables.front(), portrait_lag(pooled(prediction, {variables.front()}))});
  return views;
}

/// The view's two columns, of the truth or of the output with that ending.
Array curve_in(const View& view, const Array& prediction, const std::string& ending) {
  const Numbers x = pooled(prediction, {view.x + ending});
  const Numbers y = pooled(prediction, {view.y + ending});
  Array curve{.columns = {view.x + ending, view.y + ending}};
  for (std::size_t row = view.lag; row < x.size(); ++row)
    curve.values.insert(curve.values.end(), {x[row - view.lag], y[row]});
  return curve;
}

}  // namespace

Words observed_variables(const Scene& scene, const Array& array, Figure& figure) {
  constexpr std::size_t most = 6;
  Words names = scene.variables(SIZE_MAX);
  std::erase_if(names,
                [&](const std::string& name) { return std::isnan(extent_of(pooled(array, {name})).low); });
  if (names.empty())
    throw InputError(fmt::format("a model did not observe {}; choose others with --y or --where",
                                 joined(scene.request.y)));
  if (scene.request.y.empty() && names.size() > most) {
    figure.add_caption(fmt::format("The first {} of {} variables; --y chooses others.", most, names.size()));
    names.resize(most);
  }
  return names;
}

Figure draw_learning(const Scene& scene) {
  Figure figure({.width = 2.7, .height = 1.9},
                group_rows(scene.selection, scene.rows, scene.varying_inputs()).size() > 4 ? 3 : 2);
  figure.add_caption("Errors during training. The circle marks the epoch whose weights were kept.");
  scene.draw_best_runs(figure, "history", "val_mse", 12, [&](const Array& history, std::size_t) {
    const Words columns{"train_mse", "val_mse", "test_mse"};
    const Words titles{"training", "validation", "test"};
    const std::string data = figure.add_data(history);
    Panel panel{.x = time_axis(history), .y = log_axis_around("MSE", pooled(history, columns))};
    if (wants_log(scene.request, "x", false)) panel.x = log_axis_around("epoch", column_of(history, 0));
    for (std::size_t index = 0; index < columns.size(); ++index) {
      add_curve(panel, figure, data, place_in(history, columns[index]), titles[index],
                lines(series_colour(index), 1.3));
    }
    const Numbers validation = column_of(history, place_in(history, "val_mse"));
    const auto kept = static_cast<std::size_t>(std::ranges::min_element(validation) - validation.begin());
    const Array mark{.columns = {"epoch", "val_mse"}, .values = {history.row(kept)[0], validation[kept]}};
    add_curve(panel, figure, figure.add_data(mark), 1, "", circles(black));
    return std::vector{panel};
  });
  figure.share_y_range();
  return figure;
}

Figure draw_prediction(const Scene& scene) {
  Figure figure({.width = 2.9, .height = 1.1, .shares_x = true}, 2);
  figure.add_caption(
      "On the test part: the truth, the one-step prediction and the closed-loop forecast, and their errors.");
  scene.draw_best_runs(figure, "prediction", "val_mse", 4, [&](const Array& prediction, std::size_t) {
    const std::string data = figure.add_data(prediction);
    const std::string marks = figure.add_data(thinned(prediction, 60));
    const std::string forecast_style = lines(series_colour(1), 1.3, Dash::dashed);
    std::vector<Panel> panels;
    for (const std::string& variable : observed_variables(scene, prediction, figure)) {
      const Words outputs{variable + "_predicted", variable + "_forecast"};
      if (std::ranges::any_of(pooled(prediction, {variable}),
                              [](double value) { return std::isnan(value); })) {
        figure.add_caption(
            "A break is a gap in the data, with the samples after it that are not scored. The forecast "
            "starts anew there.");
      }
      // A forecast that runs away must not flatten the truth.
      Panel values{.x = time_axis(prediction),
                   .y = axis_around(variable, pooled(prediction, {variable, outputs[0]}))};
      // The truth goes on top, since a forecast that has failed would hide it.
      add_curve(values, figure, data, place_in(prediction, outputs[1]), "closed loop", forecast_style);
      add_curve(values, figure, data, place_in(prediction, variable), "true", lines(black, 0.7));
      add_curve(values, figure, marks, place_in(prediction, outputs[0]), "one step",
                dots(series_colour(0), 0.45));

      const Array sizes = absolute_differences(prediction, outputs, variable);
      const std::string error_data = figure.add_data(sizes);
      Panel errors{.x = values.x, .y = log_axis_around("error of " + variable, pooled(sizes, outputs))};
      errors.y.range.high =
          std::max(10 * errors.y.range.low,
                   std::min(errors.y.range.high, 10 * (values.y.range.high - values.y.range.low)));
      add_curve(errors, figure, error_data, 1, "", dots(series_colour(0), 0.18));
      add_curve(errors, figure, error_data, 2, "", lines(series_colour(1), 0.8));
      panels.insert(panels.end(), {values, errors});
    }
    return panels;
  });
  return figure;
}

Figure draw_scatter(const Scene& scene) {
  Figure figure({.width = 1.8, .height = 1.8}, 4);
  figure.add_caption("The one-step prediction against the truth, on the test part. The line marks equality.");
  scene.draw_best_runs(figure, "prediction", "val_mse", 8, [&](const Array& prediction, std::size_t) {
    const std::string data = figure.add_data(prediction);
    std::vector<Panel> panels;
    for (const std::string& variable : observed_variables(scene, prediction, figure)) {
      const Numbers values = pooled(prediction, {variable, variable + "_predicted"});
      Panel panel{.x = axis_around("true " + variable, values),
                  .y = axis_around("predicted " + variable, values)};
      const Range range = panel.x.range;
      const Array diagonal{.columns = {"true", "predicted"},
                           .values = {range.low, range.low, range.high, range.high}};
      panel.layers = {layer(data, place_in(prediction, variable),
                            place_in(prediction, variable + "_predicted"), dots(series_colour(0), 0.25)),
                      layer(figure.add_data(diagonal), 0, 1, lines(black, 0.6, Dash::dashed))};
      panels.push_back(std::move(panel));
    }
    return panels;
  });
  return figure;
}

Figure draw_predicted_portrait(const Scene& scene) {
  Figure figure({.width = 1.9, .height = 1.9}, 3);
  figure.add_caption(
      "Portraits of the test part: the truth, the one-step prediction and the closed-loop forecast, on the "
      "truth's axes.");
  scene.draw_best_runs(figure, "prediction", "val_mse", 4, [&](const Array& prediction, std::size_t) {
    const Words endings{"", "_predicted", "_forecast"};
    const Words titles{"true", "one step", "closed loop"};
    std::vector<Panel> panels;
    for (const View& view : views_of(scene, prediction, observed_variables(scene, prediction, figure))) {
      const std::string x_label =
          view.lag == 0 ? view.x : fmt::format("{}, {} earlier", view.x, counted(view.lag, "sample"));
      for (std::size_t index = 0; index < endings.size(); ++index) {
        Panel panel{.x = axis_around(x_label, pooled(prediction, {view.x})),
                    .y = axis_around(view.y, pooled(prediction, {view.y}))};
        const std::string_view colour = index == 0 ? black : series_colour(index - 1);
        add_curve(panel, figure, figure.add_data(curve_in(view, prediction, endings[index])), 1,
                  titles[index], jumps(view, prediction) ? dots(colour, 0.2) : lines(colour, 0.5));
        panels.push_back(std::move(panel));
      }
    }
    return panels;
  });
  return figure;
}

}  // namespace dynasweep::jobs
