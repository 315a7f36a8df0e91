system:
  parameters: {mu: 1}
  equations: {x: v, v: mu*(1 - x^2)*v - x}
parameters: {mu: [0.5, 1]}
initial: [2, 0]
jobs:
  - {kind: orbit, samples: 5}
  - {kind: regime}
  - {kind: ffnn, hidden: [2], epochs: 2, t_end: 10, samples: 80, keep: [weights, scalers]}
  - {kind: legendre, degree: 2, t_end: 10, samples: 80, keep: [weights, scalers]}
  - {kind: lenn, windows: 2, optimisers: [lm], keep: []}
