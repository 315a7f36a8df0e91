#pragma once

#include <string_view>

namespace dynasweep::test {

/// A small study with a job of each kind.
inline constexpr std::string_view every_job = R"(
system: lorenz
parameters: {rho: [10, 28]}
initial: [[1, 1, 1], [2, 2, 2]]
jobs:
  - {kind: regime, t_end: 300}
  - {kind: orbit, t_end: 20, samples: 400, section: {variable: z, value: 9}, maxima: z}
  - {kind: ffnn, hidden: [[3], [6]], t_end: 10, samples: 300, epochs: 5, repeats: 2}
  - {kind: legendre, degree: 2, t_end: 10, samples: 300}
  - {kind: lenn, t_end: 0.5, optimisers: [lm], repeats: 2}
)";

}  // namespace dynasweep::test
