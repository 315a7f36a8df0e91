# The four architectures of Kopp (2025) and a Legendre network, on the dynamo.
system: dynamo
parameters:
  R: [2, 3.5, 5]
initial:
  - [0.8, 0.8, 0.01, 0.01]
  - [0.9, 0.9, 0.01, 0.01]
jobs:
  - {kind: regime}
  - {kind: ffnn, hidden: [[16], [20], [24, 12], [32, 16]], repeats: 2}
  - {kind: lenn, neurons: 10, t_end: 100}
seed: 1
