# The architectures of Kopp (2025) over the dynamo's parameters and starts, paired by orbit.
#   dynasweep table ARCHIVE --job ffnn
#   dynasweep table ARCHIVE --job ffnn --by regime --metric test_mse
system: dynamo
parameters:
  R: {from: 2, to: 6, count: 9}
  Pm: [0.5, 1, 1.5]
  Pr: [0.5, 1, 1.5]
  Q: [0.5, 1, 2]
initial:
  x: [0.3, 0.5, 0.8, 0.9]
  p: x
  X: 0.01
  P: 0.01
jobs:
  - {kind: regime, exponents: 1}
  - kind: ffnn
    hidden: [[16], [20], [24, 12], [32, 16]]
    repeats: 10
    keep: [weights, scalers, history]
  - {kind: legendre, degree: [5, 9], keep: [weights, scalers]}
seed: 1
