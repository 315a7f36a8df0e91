#pragma once

// An event counts only once the variable has moved on from it by more than the integrator's errors, so that
// the jitter of an orbit at rest, or of a fast variable that follows slow ones, makes none.

#include <cstddef>
#include <functional>
#include <span>

#include "dynasweep/chaos/trace.hpp"
#include "step_curve.hpp"

namespace dynasweep::chaos {

/// Gets an event's reading of the clock, and then its state as the lanes hold it.
using EventSink = std::function<void(std::size_t lane, std::span<double> event)>;

/// What the two kinds of event share: a candidate for each lane, which waits to be confirmed.
class EventWatch {
 public:
  virtual ~EventWatch() = default;

  virtual void begin(std::size_t lane) = 0;
  void after_step(DenseOutput& dense);

 protected:
  EventWatch(Lanes& lanes, std::size_t variable, EventSink sink);

  /// Where the step may hold more than its end shows.
  virtual Mask is_eventful(const Outline& outline) const = 0;
  /// Visits the places within the step that matter, in order.
  virtual void walk(std::size_t lane, DenseOutput& dense) = 0;
  /// The orbits in the mask have come to this time and state.
  virtual void visit(std::size_t pack, Mask mask, Pack time, const Pack* state) = 0;

  /// Fills `place_` with the time and then the state at a fraction of the step.
  void look_at(std::size_t pack, DenseOutput& dense, double fraction);
  Pack noise(std::size_t pack) const;
  void propose(std::size_t pack, Mask mask, Pack time, const Pack* state);
  void confirm(std::size_t pack, Mask mask);

  Lanes& lanes_;
  std::size_t variable_;
  std::vector<Pack> place_;

 private:
  EventSink sink_;
  LaneTable& candidate_;
  Numbers event_;
};

class MaximaWatch final : public EventWatch {
 public:
  MaximaWatch(Lanes& lanes, std::size_t variable, EventSink sink);

  void begin(std::size_t lane) override;

 private:
  struct State {
    /// 1 from a confirmed minimum to the next confirmed maximum.
    Pack rising;
    /// The highest value while rising, and the lowest while falling.
    Pack extreme;
  };

  Mask is_eventful(const Outline& outline) const override;
  void walk(std::size_t lane, DenseOutput& dense) override;
  void visit(std::size_t pack, Mask mask, Pack time, const Pack* state) override;

  LaneState<State> state_;
};

class CrossingWatch final : public EventWatch {
 public:
  /// The section's direction is that of the lanes' clocks.
  CrossingWatch(Lanes& lanes, const Section& section, EventSink sink);

  void begin(std::size_t lane) override;

 private:
  Mask is_eventful(const Outline& outline) const override;
  void walk(std::size_t lane, DenseOutput& dense) override;
  void visit(std::size_t pack, Mask mask, Pack time, const Pack* state) override;

  Section section_;
  /// The side that the orbit was last clearly on: -1 or 1, or 0 for a start on the section.
  LaneTable& side_;
};

}  // namespace dynasweep::chaos
