# Are chaotic orbits harder to learn?
#   dynasweep table ARCHIVE --job ffnn --by regime --metric test_mse
system: dynamo
parameters:
  R: [2, 3, 4, 5]
initial:
  x: [0.3, 0.5, 0.8, 0.9]
  p: x
  X: 0.01
  P: 0.01
jobs:
  - {kind: regime, exponents: 1}
  - {kind: ffnn, hidden: [16], repeats: 3}
