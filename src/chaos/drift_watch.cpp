#include "drift_watch.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::chaos {

void DriftWatch::update(const OrbitHistory& history, std::span<const double> periods) {
  // A logarithm gains the same in each doubling, but the marks are not exactly a doubling apart.
  constexpr double about_as_much = 0.97;
  const double now = history.elapsed(history.last());
  if (now <= 0 || now < 2 * checked_) return;
  reaches_.resize(periods.size());
  onset_ = now;
  for (std::size_t i = 0; i < reaches_.size(); ++i) {
    Reach& reach = reaches_[i];
    const Motion motion = history.motion(i, 0, history.last());
    const double gained = motion.range() - reach.range;
    const double gain = checked_ > 0 ? gained / std::log2(now / checked_) : 0;
    const bool drifts =
        std::isinf(periods[i]) && gain > 0 && gain >= about_as_much * reach.gain && gained > motion.noise;
    reach = {motion.range(), gain, drifts ? reach.onset : now};
    onset_ = std::min(onset_, reach.onset);
  }
  checked_ = now;
}

double DriftWatch::doublings() const { return onset_ > 0 ? std::log2(checked_ / onset_) : 0; }

}  // namespace dynasweep::chaos
