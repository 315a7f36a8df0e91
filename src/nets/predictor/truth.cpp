#include "dynasweep/nets/predictor/truth.hpp"

namespace dynasweep::nets {

Truth::Truth(Series known, Gaps gaps, Sequel sequel)
    : series_(std::move(known)), known_(series_.size()), gaps_(std::move(gaps)), sequel_(std::move(sequel)) {}

bool Truth::reach(std::size_t sample) {
  while (sample >= series_.size() && goes_on() && !has_ended_) {
    const Series more = sequel_();
    has_ended_ = more.size() == 0;
    series_.times.insert(series_.times.end(), more.times.begin(), more.times.end());
    series_.states.insert(series_.states.end(), more.states.begin(), more.states.end());
  }
  return sample < series_.size();
}

}  // namespace dynasweep::nets
