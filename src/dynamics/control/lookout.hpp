#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/dynamics/dense_output.hpp"

namespace dynasweep::dynamics {

/// Follows the quantities that the flow watches through each step, so that no step passes a narrow feature or
/// a switch. The error estimate cannot do that: it knows the slopes only at the stages, and on the held
/// branches.
class Lookout {
 public:
  Lookout(Lanes& lanes, DenseOutput& dense);

  bool is_needed() const { return count_ > 0; }

  /// The range that a switch's quantity keeps to while its branch holds.
  void set_bounds(std::size_t lane, std::size_t index, double lowest, double highest);
  /// Whether the lane's last step ended because that quantity left its range.
  bool has_crossed(std::size_t lane, std::size_t index) const;
  /// Looks again at lanes whose slopes are new. Rounding may have left a quantity just outside its range,
  /// which is then widened to hold it.
  void refresh(std::size_t pack, Mask mask);

  /// Looks at the attempt's end, in all packs.
  void survey();
  /// How many times too long the attempt was for the narrow features; below 1 if it was not.
  Pack excess(std::size_t pack) const;
  /// Ends the attempt just past the first switch, in those of these lanes that meet one. `lag` is what each
  /// clock is behind the sum of the steps.
  /// Returns an excess for the lanes that should come to the switch in a shorter step.
  Pack stop_at_switch(std::size_t pack, Mask candidates, Pack lag);
  void accept(std::size_t pack, Mask accepted);

 private:
  /// A place within the step, with the watched values there and then their rates.
  struct Sight {
    Pack fraction, time;
    std::vector<Pack> watched;

    void take(Mask mask, const Sight& other);
  };
  struct Passage {
    Mask crossed, unclear;
  };

  Passage passage(std::size_t pack, const Pack* from, const Pack* to, Pack length) const;
  Mask is_outside(std::size_t pack, const Pack* watched) const;
  void look_at(std::size_t pack, Pack fraction, Pack lag);
  Mask bracket_first_switch(std::size_t pack, Mask open, Pack lag);
  Mask is_mostly_beyond(std::size_t pack);
  void close_in(std::size_t pack, Mask open, Pack lag);

  Lanes& lanes_;
  DenseOutput& dense_;
  std::span<const equations::Feature> features_;
  std::size_t switches_, count_;
  /// The values and then their rates: at the current state, and at the attempt's end.
  LaneTable& watched_;
  LaneTable ahead_;
  LaneTable &lowest_, &highest_;
  /// The input of `Field::watch`.
  LaneTable motion_;
  Sight inside_, beyond_, latest_;
};

}  // namespace dynasweep::dynamics
