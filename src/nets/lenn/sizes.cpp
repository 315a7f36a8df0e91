#include "nets/lenn/sizes.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::nets {

Sizes::Sizes(const System& system, std::span<const double> initial, std::span<const double> expected)
    : self_limiting_(system.flow().self_limiting()), expected_(expected), peaks_(initial.size()) {
  extend(initial, initial);
}

void Sizes::extend(std::span<const double> peaks, std::span<const double> state) {
  for (std::size_t i = 0; i < peaks_.size(); ++i) peaks_[i] = std::max(peaks_[i], std::abs(peaks[i]));
  recent_peaks_.assign(peaks.begin(), peaks.end());
  state_.assign(state.begin(), state.end());
}

std::vector<double> Sizes::scales() const {
  return at_least(std::min(1.0, std::max(assumed_, std::ranges::max(peaks_))));
}

std::vector<double> Sizes::at_least(double floor) const {
  constexpr double far_below = 100;
  std::vector<double> sizes;
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    const bool is_known = i < expected_.size() && expected_[i] > 0;
    const double usual = std::max(peaks_[i], is_known ? std::min(floor, far_below * expected_[i]) : floor);
    const double recent = far_below * std::abs(recent_peaks_[i]);
    const bool has_fallen = recent < peaks_[i];
    sizes.push_back(has_fallen ? std::max(recent, deepest_share * peaks_[i]) : usual);
  }
  for (const std::size_t i : self_limiting_) sizes[i] = std::abs(state_[i]);
  for (double& size : sizes) size = std::max(size, least_size);
  return sizes;
}

}  // namespace dynasweep::nets
