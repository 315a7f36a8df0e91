system: dynamo
parameters: {R: [2.5, 4]}
seed: 7
jobs:
  - {kind: orbit, t_end: 200, samples: 5, maxima: x, max_events: 4}
  - {kind: regime, t_end: 2000}
  - {kind: ffnn, hidden: [[2], [3]], repeats: 2, epochs: 3, t_end: 100, samples: 80, keep: [weights, scalers]}
  - {kind: legendre, degree: [1, 2], t_end: 100, samples: 80, keep: [weights, scalers]}
  - {kind: lenn, t_end: 2, neurons: 5, windows: 2, optimisers: [lm], samples: 11, repeats: 2, error_limit: 1e-2, keep: [weights, solution]}
