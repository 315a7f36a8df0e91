#include "dynasweep/nets/lenn/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "nets/lenn/objective.hpp"

namespace dynasweep::nets {
namespace {

/// A window that is still too poor after shrinking so often is beyond the optimisers.
constexpr std::size_t max_rejections = 40;

/// One try at a window.
struct Attempt {
  Window window;
  double fitness = 0;
  double residual = 0;
  std::vector<double> peaks;
  std::vector<optim::Milestone> history;
};

class WindowedSolver {
 public:
  WindowedSolver(const System& system, const Point& point, const LennOptions& options, Random& random)
      : model_(system, point.parameters, options.neurons, options.recipe, *options.search.stop),
        options_(options),
        random_(random),
        state_(point.initial.begin(), point.initial.end()) {
    for (const double value : state_) peaks_.push_back(std::abs(value));
    // A start at the origin has no size for errors to be relative to, but its speed suggests one.
    if (std::ranges::max(peaks_) == 0) {
      const double reach = options.t_end * relative_speed(model_, 0, options.t_end, state_, peaks_);
      peaks_.assign(peaks_.size(), std::min(1.0, reach));
    }
  }

  LennFit solve() {
    fit_.status = options_.windows ? solve_evenly(*options_.windows) : solve_adaptively();
    return std::move(fit_);
  }

 private:
  double time() const { return fit_.solution.t_reached(); }

  /// An optimiser too weak for the tolerance meets it only in minute windows. That shows long before the
  /// budget is spent.
  bool out_of_windows() const {
    const std::size_t count = fit_.solution.windows.size();
    const bool crawls =
        count >= std::max<std::size_t>(200, options_.max_windows / 100) && time() < 1e-4 * options_.t_end;
    return crawls || count == options_.max_windows;
  }

  Status solve_evenly(std::size_t count) {
    for (std::size_t number = 1; number <= count; ++number) {
      Attempt attempt =
          fit_until(options_.t_end * (static_cast<double>(number) / static_cast<double>(count)));
      if (!std::isfinite(attempt.residual + attempt.fitness)) return Status::not_converged;
      accept(std::move(attempt));
    }
    return Status::ok;
  }

  Status solve_adaptively() {
    const double t_end = options_.t_end;
    double length = std::min(t_end, 1 / relative_speed(model_, 0, t_end, state_, peaks_));
    if (length == 0) length = t_end;
    std::size_t rejections = 0;
    while (time() < t_end) {
      if (out_of_windows()) return Status::step_limit;
      // Two equal windows are better than a whole one and a sliver.
      const double left = t_end - time();
      const double t_stop = left <= 1.05 * length ? t_end : time() + std::min(length, left / 2);
      if (rejections == max_rejections || t_stop <= time()) return Status::not_converged;

      Attempt attempt = fit_until(t_stop);
      const double excess = attempt.residual / options_.tolerance;
      const double factor = 0.85 * std::pow(excess, -1 / static_cast<double>(options_.neurons));
      length = attempt.window.length() * std::clamp(factor, 0.2, rejections > 0 ? 1.0 : 2.0);
      if (excess <= 1) {
        accept(std::move(attempt));
        rejections = 0;
      } else {
        // Where a kink or the optimiser limits a window, its defect falls far more slowly than `factor`
        // expects.
        if (rejections > 0) length = std::min(length, attempt.window.length() / 2);
        ++rejections;
      }
    }
    return Status::ok;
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

  Attempt fit_until(double t_stop) {
    options_.search.stop->throw_if_requested();
    const WindowProblem problem(model_, time(), t_stop, state_, peaks_);
    Attempt attempt = optimise(problem);
    const WindowCheck check = check_window(problem, attempt.window);
    attempt.peaks = peaks_;
    for (std::size_t variable = 0; variable < peaks_.size(); ++variable) {
      attempt.peaks[variable] = std::max(peaks_[variable], check.peaks[variable]);
    }
    const std::vector<double> scales = error_scales(attempt.peaks);
    for (std::size_t variable = 0; variable < scales.size(); ++variable) {
      const double residual = check.defects[variable] / scales[variable];
      attempt.residual = std::isnan(residual) ? std::numeric_limits<double>::infinity()
                                              : std::max(attempt.residual, residual);
    }
    return attempt;
  }

  void accept(Attempt attempt) {
    for (std::size_t variable = 0; variable < state_.size(); ++variable) {
      state_[variable] = attempt.window.derivatives<0>(variable, 1.0)[0];
    }
    peaks_ = std::move(attempt.peaks);
    fit_.fitness = std::max(fit_.fitness, attempt.fitness);
    fit_.residual = std::max(fit_.residual, attempt.residual);
    if (fit_.solution.windows.empty()) fit_.history = std::move(attempt.history);
    fit_.solution.windows.push_back(std::move(attempt.window));
  }

  const LennModel model_;
  const LennOptions& options_;
  Random& random_;
  std::vector<double> state_;
  std::vector<double> peaks_;
  LennFit fit_;
};

}  // namespace

LennFit solve_lenn(const System& system, const Point& point, const LennOptions& options, Random& random) {
  return WindowedSolver(system, point, options, random).solve();
}

std::vector<double> error_scales(std::span<const double> peaks) {
  // The lower end lets an orbit rest at the origin.
  const double least = std::clamp(*std::max_element(peaks.begin(), peaks.end()), 1e-100, 1.0);
  std::vector<double> scales;
  for (const double peak : peaks) scales.push_back(std::max(peak, least));
  return scales;
}

}  // namespace dynasweep::nets
