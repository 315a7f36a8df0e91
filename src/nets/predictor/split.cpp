#include "dynasweep/nets/predictor/split.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::nets {
namespace {

/// Those with their present and next sample in [begin, end), and `margin` samples of their stretch before
/// them.
Examples examples_in(std::size_t begin, std::size_t end, std::size_t margin, const Gaps& gaps) {
  if (gaps.samples.empty()) {
    const std::size_t first = std::max(begin, margin);
    return {.first = first, .count = first + 1 < end ? end - 1 - first : 0};
  }
  Examples examples;
  for (std::size_t start = begin; start < end; start = gaps.stretch_end(start, end)) {
    const std::size_t stop = gaps.stretch_end(start, end);
    for (std::size_t sample = std::max(start, gaps.stretch_start(start) + margin); sample + 1 < stop;
         ++sample)
      examples.picks.push_back(sample);
  }
  examples.count = examples.picks.size();
  if (examples.count > 0) examples.first = examples.picks.front();
  return examples;
}

/// Where each part ends.
std::array<std::size_t, 3> ends_of_parts(std::size_t samples, const std::array<double, 3>& parts) {
  constexpr double rounding = 1e-6;
  const bool are_shares = parts[0] < 1;
  std::array<std::size_t, 3> ends{};
  std::size_t end = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    end += static_cast<std::size_t>(parts[part] * (are_shares ? static_cast<double>(samples) : 1) + rounding);
    ends[part] = std::min(end, samples);
  }
  if (are_shares && parts[0] + parts[1] + parts[2] > 1 - rounding) ends[2] = samples;
  return ends;
}

/// The longest power of two, up to 64, that leaves half the targets of the validation and the test part.
std::size_t usual_lookback(const std::array<std::size_t, 3>& ends, const Gaps& gaps) {
  constexpr std::size_t longest = 64;
  const auto keeps_half = [&](std::size_t part, std::size_t margin) {
    return 2 * examples_in(ends[part - 1], ends[part], margin, gaps).count >=
           examples_in(ends[part - 1], ends[part], 0, gaps).count;
  };
  std::size_t margin = gaps.samples.empty() ? 0 : longest;
  while (margin > 0 && !(keeps_half(1, margin) && keeps_half(2, margin))) margin /= 2;
  return margin;
}

}  // namespace

Strip Examples::weights_of(std::size_t strip) const {
  const std::size_t start = strip * Strip::width;
  if (weights.empty() && start + Strip::width <= count) return Strip::filled(1);
  Strip result{};
  for (std::size_t index = start; index < std::min(count, start + Strip::width); ++index) {
    result.lanes()[index - start] = weights.empty() ? 1 : weights[index];
  }
  return result;
}

Examples Examples::block(std::size_t index, std::size_t blocks) const {
  const std::size_t begin = index * count / blocks;
  const std::size_t end = (index + 1) * count / blocks;
  Examples part{.first = sample(begin), .count = end - begin};
  for (std::size_t at = begin; at < end && !picks.empty(); ++at) part.picks.push_back(picks[at]);
  return part;
}

std::size_t Gaps::stretch_start(std::size_t sample) const {
  const auto next = std::ranges::upper_bound(samples, sample);
  return next == samples.begin() ? 0 : next[-1];
}

std::size_t Gaps::stretch_end(std::size_t sample, std::size_t size) const {
  const auto next = std::ranges::upper_bound(samples, sample);
  return next == samples.end() ? size : std::min(*next, size);
}

Split split_in_time(std::size_t samples, const InputWindow& window, const SplitRule& rule) {
  const std::array<std::size_t, 3> ends = ends_of_parts(samples, rule.parts);
  const std::size_t margin =
      std::max(window.reach(), rule.lookback ? *rule.lookback : usual_lookback(ends, rule.gaps));
  return {examples_in(0, ends[0], window.reach(), rule.gaps),
          examples_in(ends[0], ends[1], margin, rule.gaps), examples_in(ends[1], ends[2], margin, rule.gaps),
          ends[0]};
}

}  // namespace dynasweep::nets
