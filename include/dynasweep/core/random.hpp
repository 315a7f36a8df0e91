#pragma once

#include <cstddef>
#include <cstdint>

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "dynasweep/core/hash.hpp"

namespace dynasweep {

/// One of a task's random streams. The generator is SplitMix64 (Steele, Lea and Flood, 2014), whose one word
/// of state costs nothing to seed. The distributions are Boost's, since those of the standard library differ
/// between compilers.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(const TaskId& task, std::uint64_t stream = 0)
      : state_(mix(task.high ^ mix(task.low ^ mix(stream + increment)))) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return mix(state_ += increment); }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double normal() { return boost::random::normal_distribution<double>()(*this); }
  /// One of 0 to count - 1.
  std::size_t below(std::size_t count) {
    return boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(*this);
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace dynasweep
