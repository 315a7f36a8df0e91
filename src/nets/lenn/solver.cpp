#include "dynasweep/nets/lenn/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "nets/lenn/objective.hpp"
#include "nets/lenn/sizes.hpp"

namespace dynasweep::nets {
namespace {

/// A window that is still too poor after shrinking so often is beyond the optimisers.
constexpr std::size_t max_rejections = 40;
/// The most pieces that switches may cut one of the equal windows into.
constexpr std::size_t max_pieces = 200;
constexpr double survey_tolerance = 1e-13;
constexpr std::size_t survey_steps = 100'000;

/// One try at a window.
struct Attempt {
  Window window;
  double fitness = 0;
  double residual = 0;
  /// The variable with that residual.
  std::size_t worst = 0;
  std::vector<double> peaks, end;
  std::vector<optim::Milestone> history;
};

class WindowedSolver {
 public:
  WindowedSolver(const System& system, const Point& point, const LennOptions& options, Random& random)
      : model_(system, point.parameters, options.neurons, options.recipe, *options.search.stop),
        parameters_(point.parameters),
        options_(options),
        random_(random),
        state_(point.initial.begin(), point.initial.end()),
        sizes_(system, state_, options.expected_peaks) {
    // The speed at the start needs the branches there.
    enter_stretch(std::nextafter(options.t_start, HUGE_VAL));
    // A start at the origin has no size for errors to be relative to, but its speed or its future suggests
    // one.
    if (std::ranges::all_of(state_, [](double value) { return value == 0; })) {
      const std::vector<double> ones(state_.size(), 1);
      sizes_.assume(options.expected_peaks.empty()
                        ? span() * relative_speed(model_, options.t_start, options.t_end, state_, ones)
                        : std::ranges::max(options.expected_peaks));
    }
  }

  LennFit solve() {
    fit_.status = options_.windows ? solve_evenly(*options_.windows) : solve_adaptively();
    return std::move(fit_);
  }

 private:
  double time() const { return fit_.solution.windows.empty() ? options_.t_start : fit_.solution.t_reached(); }
  double span() const { return options_.t_end - options_.t_start; }
  const std::string& name(std::size_t variable) const { return model_.system.info().variables[variable]; }

  Status give_up(Status status, std::string_view reason) {
    fit_.message = fmt::format("at t = {:.9g}, {}", time(), reason);
    return status;
  }

  /// An optimiser too weak for the tolerance, or a very stiff system, allows only minute windows. That shows
  /// long before the budget is spent, unless they keep growing.
  bool crawls() const {
    const std::vector<Window>& windows = fit_.solution.windows;
    if (windows.size() < std::max<std::size_t>(200, options_.max_windows / 100)) return false;
    const double covered = time() - options_.t_start;
    return covered < 1e-4 * span() && covered < 4 * (windows[windows.size() / 2].t_start - options_.t_start);
  }

  Status solve_evenly(std::size_t count) {
    for (std::size_t number = 1; number <= count; ++number) {
      const double t_stop = std::lerp(options_.t_start, options_.t_end,
                                      static_cast<double>(number) / static_cast<double>(count));
      for (std::size_t pieces = 0; time() < t_stop; ++pieces) {
        if (pieces == max_pieces) {
          return give_up(
              Status::step_limit,
              fmt::format("switches have cut a window into {} pieces; use 'windows: auto'", pieces));
        }
        Attempt attempt = fit_until(t_stop);
        if (!std::isfinite(attempt.residual + attempt.fitness)) {
          return give_up(Status::not_converged,
                         fmt::format("the next window's residual of {} is not finite", name(attempt.worst)));
        }
        accept(std::move(attempt));
      }
    }
    return Status::ok;
  }

  Status solve_adaptively() {
    const double t_end = options_.t_end;
    double length = std::min(span(), 1 / relative_speed(model_, time(), t_end, state_, sizes_.units()));
    if (time() + length == time()) length = span();
    std::size_t rejections = 0, worst = 0;
    while (time() < t_end) {
      if (const std::size_t count = fit_.solution.windows.size(); count == options_.max_windows || crawls()) {
        return give_up(Status::step_limit,
                       fmt::format("{} windows are used, and {}; the last was {:.2g} long", count,
                                   count == options_.max_windows ? "that is max_windows"
                                                                 : "they are too short to reach t_end",
                                   fit_.solution.windows.back().length()));
      }
      // Two equal windows are better than a whole one and a sliver.
      const double left = t_end - time();
      const double t_stop = left <= 1.05 * length ? t_end : time() + std::min(length, left / 2);
      if (rejections == max_rejections || t_stop <= time()) {
        return give_up(Status::not_converged,
                       fmt::format("no window is short enough for {} to meet the tolerance", name(worst)));
      }

      Attempt attempt = fit_until(t_stop);
      worst = attempt.worst;
      const double excess = attempt.residual / options_.tolerance;
      const double factor = 0.85 * std::pow(excess, -1 / static_cast<double>(options_.neurons));
      const double proposal = attempt.window.length() * std::clamp(factor, 0.2, rejections > 0 ? 1.0 : 2.0);
      if (excess <= 1) {
        // A window that a switch has cut short says little about the next.
        length = attempt.window.t_stop < t_stop ? std::max(length, proposal) : proposal;
        accept(std::move(attempt));
        rejections = 0;
      } else {
        // Where a singularity or the optimiser limits a window, its defect falls far more slowly than
        // `factor` expects.
        length = rejections > 0 ? std::min(proposal, attempt.window.length() / 2) : proposal;
        ++rejections;
      }
    }
    return Status::ok;
  }

  /// Gives the model the form that the equations have from here on. Returns how far that holds, up to
  /// `t_stop`.
  double enter_stretch(double t_stop) {
    if (!needs_survey(model_.system)) return t_stop;
    std::vector<double> negligible = sizes_.scales();
    for (double& error : negligible) error *= options_.tolerance;
    const std::vector<Window>& windows = fit_.solution.windows;
    model_.stretch = survey(model_.system, {parameters_, state_},
                            {.t_end = t_stop,
                             .tolerance = survey_tolerance,
                             .max_steps = survey_steps,
                             .stop = options_.search.stop,
                             .t_start = time(),
                             .method = options_.method},
                            {negligible, windows.empty() ? span() : 4 * windows.back().length()});
    return model_.stretch.t_stop;
  }

  Attempt optimise(const WindowProblem& problem) {
    if (problem.starts_at_rest) {
      // An optimiser would leave a trace of noise, which an unstable equilibrium would amplify.
      Window constant = problem.window_at(std::vector<double>(model_.space.size));
      if (std::ranges::max(check_window(problem, constant).defects) == 0) return {std::move(constant)};
    }
    const auto objective = lenn_objective(problem);
    optim::Search search(*objective, random_, options_.search);
    optim::run_chain(options_.chain, search);
    fit_.evaluations += search.used();

    const optim::Candidate& best = search.best();
    Attempt attempt{.window = problem.window_at(best.x), .fitness = problem.fitness_scale * best.cost};
    if (fit_.solution.windows.empty()) attempt.history = search.history();
    for (optim::Milestone& milestone : attempt.history) milestone.cost *= problem.fitness_scale;
    return attempt;
  }

  /// The window ends earlier if it meets a switch.
  Attempt fit_until(double t_stop) {
    options_.search.stop->throw_if_requested();
    const WindowProblem problem(model_, time(), enter_stretch(t_stop), state_, sizes_.units());
    Attempt attempt = optimise(problem);
    WindowCheck check = check_window(problem, attempt.window);
    attempt.peaks = std::move(check.peaks);
    for (std::size_t variable = 0; variable < state_.size(); ++variable)
      attempt.end.push_back(attempt.window.derivatives<0>(variable, 1.0)[0]);
    Sizes reached = sizes_;
    reached.extend(attempt.peaks, attempt.end);
    const std::vector<double> scales = reached.scales();
    for (std::size_t variable = 0; variable < scales.size(); ++variable) {
      const double residual = check.defects[variable] / scales[variable];
      if (residual <= attempt.residual) continue;
      attempt.residual = std::isnan(residual) ? std::numeric_limits<double>::infinity() : residual;
      attempt.worst = variable;
    }
    return attempt;
  }

  void accept(Attempt attempt) {
    state_ = std::move(attempt.end);
    sizes_.extend(attempt.peaks, state_);
    fit_.fitness = std::max(fit_.fitness, attempt.fitness);
    fit_.residual = std::max(fit_.residual, attempt.residual);
    if (fit_.solution.windows.empty()) fit_.history = std::move(attempt.history);
    fit_.solution.windows.push_back(std::move(attempt.window));
  }

  LennModel model_;
  std::span<const double> parameters_;
  const LennOptions& options_;
  Random& random_;
  std::vector<double> state_;
  Sizes sizes_;
  LennFit fit_;
};

}  // namespace

LennFit solve_lenn(const System& system, const Point& point, const LennOptions& options, Random& random) {
  return WindowedSolver(system, point, options, random).solve();
}

}  // namespace dynasweep::nets
