# Every optimiser on the LENN paper's first scenario, at two equal budgets and with both recipes.
system: lorenz
parameters: {sigma: 0.1, rho: 0.2, beta: -0.3}
initial: [0.5, 0.5, 0.5]
jobs:
  - kind: lenn
    neurons: 10
    recipe: [tuned, paper]
    optimisers:
      - [firefly]
      - [archimedes]
      - [firefly, archimedes]
      - [pso]
      - [de]
      - [lm]
      - [firefly, archimedes, lm]
    evaluations: [3e4, 3e5]
    windows: 1
    t_end: 1
    repeats: 20
seed: 1
