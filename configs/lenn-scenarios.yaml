# The three Lorenz scenarios of the LENN paper: 100 runs of Firefly then Archimedes on [0, 1].
# The paper's (rho, sigma, R) are (sigma, rho, beta) here. See docs/lenn.md.
system: lorenz
points:
  - {sigma: 0.1, rho: 0.2, beta: -0.3, x_0: 0.5, y_0: 0.5, z_0: 0.5}
  - {sigma: -0.4, rho: 0.2, beta: 0.3, x_0: 0.4, y_0: 0.4, z_0: 0.4}
  - {sigma: -0.4, rho: 0.2, beta: 0.3, x_0: 0.3, y_0: 0.3, z_0: 0.3}
jobs:
  - &runs
    kind: lenn
    name: tuned
    neurons: 10
    optimisers: [firefly, archimedes]
    evaluations: 3e5
    windows: 1
    t_end: 1
    repeats: 100
  # As published: weights uniform in [-10, 10], and the initial state as a penalty.
  - {<<: *runs, name: paper, recipe: paper, evaluations: 1e6}
seed: 1
