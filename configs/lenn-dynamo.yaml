# Legendre networks in adaptive windows on the dynamo's chaotic orbits, with and without derivatives.
system: dynamo
parameters: {R: 5}
initial:
  - [0.8, 0.8, 0.01, 0.01]
  - [0.9, 0.9, 0.01, 0.01]
jobs:
  - kind: lenn
    neurons: 10
    optimisers: [[lm], [firefly, archimedes]]
    t_end: 300
    repeats: 3
seed: 1
