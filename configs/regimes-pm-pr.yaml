# The dynamo's regimes over the two Prandtl numbers, from the start that the paper trains on.
# Away from Pr = 1, `system: dynamo-consistent` gives a different map.
system: dynamo
parameters:
  Pm: {from: 0.5, to: 1.5, step: 0.01}
  Pr: {from: 0.5, to: 1.5, step: 0.01}
initial: [0.9, 0.9, 0.01, 0.01]
jobs:
  - {kind: regime, t_end: 1e4, t_max: 8e4, exponents: 1}
