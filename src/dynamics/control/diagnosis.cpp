#include "diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

namespace dynasweep::dynamics {
namespace {

class Diagnosis {
 public:
  Diagnosis(const Lanes& lanes, std::size_t lane, const Point& point, const LastAttempt& attempt)
      : lanes_(lanes),
        lane_(lane),
        point_(point),
        attempt_(attempt),
        time_(lanes.clock(lanes.time.get(lane))),
        state_(lanes.dimension),
        slopes_(lanes.dimension) {
    lanes.read_state(lane, state_);
    lanes.slopes.read(lane, slopes_);
  }

  Ending beyond_radius() const {
    const std::size_t farthest = largest([&](std::size_t i) { return std::abs(state_[i]); });
    if (lanes_.options.escape_radius >= no_escape_radius) return blow_up(farthest);
    return {Outcome::escaped, fmt::format("at t = {:.9g}, {} is beyond the escape radius {}", time_,
                                          name(farthest), lanes_.options.escape_radius)};
  }

  Ending out_of_steps() const {
    const std::string cause = attempt_.was_switching ? "switches keep cutting them short"
                                                     : fmt::format("{} holds them to about {:.2g}",
                                                                   name(least_accurate()), attempt_.step);
    return {Outcome::step_limit, fmt::format("at t = {:.9g}, all {} steps of max_steps are used; {}", time_,
                                             lanes_.options.max_steps, cause)};
  }

  Ending stuck() const {
    if (attempt_.was_switching)
      return {Outcome::step_limit,
              fmt::format("at t = {:.9g}, the switches follow one another without end", time_)};
    if (const std::optional<std::size_t> variable = diverging()) return blow_up(*variable);

    const std::size_t suspect = least_accurate();
    Numbers from = state_, move = slopes_;
    from.push_back(time_);
    move.push_back(lanes_.clock(1));
    for (double& part : move) part *= attempt_.step;
    // A fault that spreads makes every estimate NaN, so the other equations are searched too.
    for (std::size_t k = 0; k < lanes_.dimension; ++k) {
      const std::size_t variable = (suspect + k) % lanes_.dimension;
      const std::string term = lanes_.system.singular_term(variable, point_.parameters, from, move);
      if (!term.empty()) return singular(variable, term);
    }
    return {Outcome::non_finite, fmt::format("at t = {:.9g}, no step is short enough for the equation of {}",
                                             time_, name(suspect))};
  }

 private:
  const std::string& name(std::size_t variable) const { return lanes_.system.info().variables[variable]; }

  /// The variable with the largest measure; NaN is the largest of all.
  template <class Measure>
  std::size_t largest(Measure measure) const {
    std::size_t found = 0;
    for (std::size_t i = 1; i < lanes_.dimension && !std::isnan(measure(found)); ++i) {
      if (!(measure(i) <= measure(found))) found = i;
    }
    return found;
  }

  double error_share(std::size_t i) const {
    if (!std::isfinite(slopes_[i]) || attempt_.errors == nullptr) return 0 * slopes_[i];
    return std::abs(attempt_.errors->get(lane_, i)) / lanes_.allowed.get(lane_, i);
  }
  std::size_t least_accurate() const {
    return largest([&](std::size_t i) { return error_share(i); });
  }

  /// The variable that is about to overflow, or still grows by a factor e within a few of the shrunken steps.
  /// One that merely meets a pole has all but reached it by now.
  std::optional<std::size_t> diverging() const {
    constexpr double overflowing = 1e100, few_steps = 1e5;
    const auto growth = [&](std::size_t i) { return state_[i] == 0 ? 0 : slopes_[i] / state_[i]; };
    const std::size_t farthest = largest([&](std::size_t i) { return std::abs(state_[i]); });
    if (std::abs(state_[farthest]) > overflowing && attempt_.errors != nullptr) return farthest;
    const std::size_t fastest = largest(growth);
    // One that has only just left zero grows as fast, but no faster than it has done all along.
    const double elapsed = std::abs(time_ - lanes_.options.t_start);
    const bool diverges = growth(fastest) * attempt_.step * few_steps > 1 &&
                          growth(fastest) * elapsed > few_steps &&
                          std::abs(state_[fastest]) > std::abs(point_.initial[fastest]);
    return diverges ? std::optional(fastest) : std::nullopt;
  }

  Ending blow_up(std::size_t variable) const {
    return {Outcome::escaped, fmt::format("at t = {:.9g}, {} blows up", time_, name(variable))};
  }

  Ending singular(std::size_t variable, std::string term) const {
    // The archive keeps 199 bytes of a message.
    constexpr std::size_t longest_term = 80;
    if (term.size() > longest_term) term = term.substr(0, term.find_last_of(" (*/", longest_term)) + "...";
    const bool at_start = attempt_.errors == nullptr;
    return {Outcome::non_finite,
            fmt::format("at t = {:.9g}, {} in the equation of {} {}", time_, term, name(variable),
                        at_start ? "is not finite; start from another state or t_start"
                                 : "meets a pole or the edge of its domain")};
  }

  const Lanes& lanes_;
  std::size_t lane_;
  const Point& point_;
  const LastAttempt& attempt_;
  double time_;
  Numbers state_, slopes_;
};

}  // namespace

Ending diagnose(const Lanes& lanes, std::size_t lane, const Point& point, Obstacle obstacle,
                const LastAttempt& attempt) {
  const Diagnosis diagnosis(lanes, lane, point, attempt);
  if (obstacle == Obstacle::radius) return diagnosis.beyond_radius();
  return obstacle == Obstacle::budget ? diagnosis.out_of_steps() : diagnosis.stuck();
}

}  // namespace dynasweep::dynamics
