#include "figures.hpp"

#include <algorithm>

#include "../models/curves.hpp"

namespace dynasweep::jobs {

using namespace report;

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
  const Words variables = scene.variables(figure, 6);
  figure.add_caption(
      "On the test part: the truth, the one-step prediction and the closed-loop forecast, and their errors.");
  scene.draw_best_runs(figure, "prediction", "val_mse", 4, [&](const Array& prediction, std::size_t) {
    const std::string data = figure.add_data(prediction);
    const std::string marks = figure.add_data(thinned(prediction, 60));
    const std::string forecast_style = lines(series_colour(1), 1.1, Dash::dashed);
    std::vector<Panel> panels;
    for (const std::string& variable : variables) {
      const Words outputs{variable + "_predicted", variable + "_forecast"};
      // A forecast that runs away must not flatten the truth.
      Panel values{.x = time_axis(prediction),
                   .y = axis_around(variable, pooled(prediction, {variable, outputs[0]}))};
      add_curve(values, figure, data, place_in(prediction, variable), "true", lines(black, 0.8));
      add_curve(values, figure, marks, place_in(prediction, outputs[0]), "one step",
                dots(series_colour(0), 0.45));
      add_curve(values, figure, data, place_in(prediction, outputs[1]), "closed loop", forecast_style);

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

}  // namespace dynasweep::jobs
