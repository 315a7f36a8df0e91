#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/lenn/errors.hpp"
#include "dynasweep/nets/lenn/solver.hpp"
#include "dynasweep/sweep/column_names.hpp"
#include "kinds.hpp"
#include "lenn_settings.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

constexpr std::size_t history_rows = 128;
/// The fewest even intervals that errors are measured over.
constexpr std::size_t error_intervals = 200;
constexpr std::size_t default_prediction_steps = 100;

/// Evenly thinned to fit the array, with the first and the last.
std::vector<double> history_table(const std::vector<optim::Milestone>& history) {
  const std::size_t rows = std::min(history.size(), history_rows);
  std::vector<double> table;
  for (std::size_t row = 0; row < rows; ++row) {
    const optim::Milestone& milestone =
        history[row * (history.size() - 1) / std::max<std::size_t>(rows - 1, 1)];
    table.insert(table.end(), {static_cast<double>(milestone.evaluations), milestone.cost});
  }
  return table;
}

/// Solves the tasks of a batch in turn.
class LennBatch {
 public:
  LennBatch(const Batch& batch, Records& records)
      : batch_(batch), records_(records), options_(lenn_options(batch.settings)) {
    options_.search.stop = &batch.stop;
    options_.method = integration_options(batch).method;
    const std::size_t intervals = lenn_samples(batch.settings) - 1;
    stride_ = (error_intervals + intervals - 1) / intervals;
    times_ = even_times(options_.t_start, options_.t_end, intervals * stride_ + 1);
  }

  Status run(std::size_t row) {
    const ReferenceOrbit& reference = reference_for(batch_.points[row]);
    if (reference.outcome != Outcome::reached_end) {
      records_.set(row, "t_reached", reference.steps.times.back());
      return end(row, status_of(reference.outcome), reference.message);
    }
    Random random(batch_.ids[row]);
    const nets::LennFit fit = nets::solve_lenn(*batch_.subject.system, batch_.points[row], options_, random);
    records_.set(row, "t_reached",
                 fit.solution.windows.empty() ? options_.t_start : fit.solution.t_reached());
    records_.set(row, "evaluations_used", static_cast<double>(fit.evaluations));
    records_.set(row, "windows_used", static_cast<double>(fit.solution.windows.size()));
    if (fit.solution.windows.empty()) return end(row, fit.status, fit.message);

    const double limit = batch_.settings.real("error_limit");
    nets::LennErrors errors =
        nets::measure_errors(*batch_.subject.system, fit.solution, reference, limit, stride_);
    record_fit(row, fit);
    records_.set(row, "t_trusted", errors.t_trusted);
    records_.store(row, "solution", std::move(errors.table));
    // The errors of a solution that ends early would flatter it beside the others.
    if (fit.status != Status::ok) return end(row, fit.status, fit.message);

    records_.set(row, "max_error", errors.max_error);
    set_by_variable(row, "_mse", errors.mse);
    set_by_variable(row, "_tic", errors.tic);
    if (fit.residual > limit) {
      return end(row, Status::not_converged,
                 fmt::format("the networks miss the equations: the residual {:.2g} is beyond error_limit, "
                             "and the error is within it up to t = {:.9g}",
                             fit.residual, errors.t_trusted));
    }
    if (!errors.first_astray) return Status::ok;
    return end(
        row, Status::not_converged,
        fmt::format(
            "after t = {:.9g}, the error of {} is beyond error_limit, though each window meets the equations",
            errors.t_trusted, batch_.subject.variables()[*errors.first_astray]));
  }

 private:
  Status end(std::size_t row, Status status, std::string message) {
    records_.finish(row, status, std::move(message));
    return status;
  }

  /// The repeats at a point follow one another, and share it.
  const ReferenceOrbit& reference_for(const Point& point) {
    if (!reference_ || !std::ranges::equal(point.parameters, point_.parameters) ||
        !std::ranges::equal(point.initial, point_.initial)) {
      reference_ = reference_orbit(*batch_.subject.system, point, times_, integration_options(batch_));
      options_.expected_peaks = reference_->peaks();
      point_ = point;
    }
    return *reference_;
  }

  void set_by_variable(std::size_t row, std::string_view suffix, const std::vector<double>& values) {
    const Words& variables = batch_.subject.variables();
    for (std::size_t index = 0; index < variables.size(); ++index) {
      records_.set(row, variables[index] + std::string(suffix), values[index]);
    }
  }

  void record_fit(std::size_t row, const nets::LennFit& fit) {
    records_.set(row, "fitness", fit.fitness);
    records_.set(row, "residual", fit.residual);
    const double t_reached = fit.solution.t_reached();
    set_by_variable(row, "_end", fit.solution.states_at({&t_reached, 1}));
    records_.store(row, "history", history_table(fit.history));
    if (!records_.keeps("weights")) return;
    const std::span all(fit.solution.windows);
    const auto stored =
        all.first(std::min(all.size(), stored_windows(*batch_.subject.system, batch_.settings)));
    records_.set(row, "t_stored", stored.back().t_stop);
    records_.store(row, "weights", nets::weight_rows(stored));
  }

  const Batch& batch_;
  Records& records_;
  nets::LennOptions options_;
  std::vector<double> times_;
  std::size_t stride_;
  Point point_;
  std::optional<ReferenceOrbit> reference_;
};

std::vector<ColumnSpec> result_columns(const Subject& subject) {
  using enum ColumnType;
  std::vector<ColumnSpec> columns{
      {"fitness", real, "the mean squared residual at the collocation points, in the worst window"},
      {"residual", real, "the largest relative residual between the points, times its window's length"},
      {"max_error", real, "the largest absolute error against the reference, on a dense grid"},
      {"t_reached", real, "where the solution ends, or the reference if that failed"},
      {"t_trusted", real, "the time up to which the error is within error_limit"},
      {"t_stored", real, "where the weights array ends; before t_reached if stored_windows is too few"},
      {"evaluations_used", integer, "evaluations of the fitness, rejected windows included"},
      {"windows_used", integer, "the windows of the solution"}};
  add_variable_columns(columns, subject, "_mse", "the mean squared error at even times");
  add_variable_columns(columns, subject, "_tic", "Theil's inequality coefficient at those times");
  add_variable_columns(columns, subject, "_end", "the last state");
  return columns;
}

class LennJob : public Job {
 public:
  JobInfo info() const override {
    return {.kind = "lenn",
            .summary = "solves the equations with Legendre networks, without data",
            .revision = 2,
            .stochastic = true,
            .revision_notes = {new_integrator_note()}};
  }

  void present(Presentation& shown) const override { jobs::present_lenn(shown); }

  std::vector<SettingSpec> settings(const Subject& subject) const override {
    return lenn_settings(subject.system->info());
  }

  void resolve(const Subject& subject, Settings& settings) const override {
    resolve_lenn_settings(*subject.system, settings);
  }

  Outputs outputs(const Subject& subject, const Settings& settings) const override {
    const Words& variables = subject.variables();
    return {.columns = result_columns(subject),
            .arrays = {
                {"solution", "the solution, the reference and the absolute error at even times",
                 time_and(variables, {"", "_reference", "_error"}), lenn_samples(settings)},
                {"history",
                 "the best fitness so far, in the first window",
                 {"evaluations", "fitness"},
                 history_rows},
                {"weights", "the networks, a row for each window, variable and neuron",
                 nets::lenn_weight_columns(),
                 stored_windows(*subject.system, settings) * variables.size() * settings.count("neurons")}}};
  }

  Demand demand(const Subject& subject, const Settings& settings) const override {
    return lenn_demand(subject.system->info(), settings);
  }

  Settings pilot(const Subject& subject, const Settings& settings) const override {
    return lenn_pilot(subject.system->info(), settings);
  }

  void run(const Batch& batch, Records& records) const override {
    LennBatch tasks(batch, records);
    for_each_task(batch, records, [&](std::size_t row) { return tasks.run(row); });
  }

  Array predict(const StoredTask& task, const PredictRequest& request) const override {
    if (!request.from.empty()) {
      throw InputError(
          "a lenn task solves the equations from its own initial state: give --times or --steps, not --from");
    }
    if (request.steps && !request.times.empty()) throw InputError("give either --times or --steps");
    const auto weights = task.arrays.find("weights");
    if (weights == task.arrays.end() || weights->second.rows() == 0) {
      throw InputError(fmt::format(
          "task {} stored no weights: it found no solution, or 'keep' leaves them out", task.id.hex()));
    }
    const nets::LennSolution solution = nets::solution_from_weights(weights->second);
    const double t_start = solution.t_start();
    const double t_stored = solution.t_reached();
    const double t_reached = sweep::job_cell(task.row, "t_reached");
    const Numbers times =
        request.times.empty()
            ? even_times(t_start, t_reached, request.steps.value_or(default_prediction_steps) + 1)
            : request.times;
    for (const double time : times) {
      if (time >= t_start && time <= t_stored) continue;
      throw InputError(fmt::format(
          "the stored solution covers t = {} to {}, and not t = {}{}", t_start, t_stored, time,
          time > t_start && time <= t_reached ? fmt::format("; it has {} windows, so raise 'stored_windows'",
                                                            sweep::job_cell(task.row, "windows_used"))
                                              : ""));
    }
    return {time_and(task.variables),
            rows_with_times(times, solution.states_at(times), task.variables.size())};
  }
};

}  // namespace

std::shared_ptr<const Job> make_lenn_job() { return std::make_shared<LennJob>(); }

}  // namespace dynasweep
