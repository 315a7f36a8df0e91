# The dynamo's regimes over the Rayleigh number and the starting amplitude.
#   dynasweep plot ARCHIVE map -o map.png
system: dynamo
parameters:
  R: {from: 1.5, to: 6, step: 0.02}
initial:
  x: {from: 0.1, to: 1.3, count: 151}
  p: x
  X: 0.01
  P: 0.01
jobs:
  - {kind: regime, t_end: 1e4, t_max: 8e4, exponents: 1}
