# The tasks that pins_test.cpp holds to the rows in JOB.csv. Each must feel a change of method and not one of
# rounding. So the orbits are short and regular, the tolerances loose, and the networks stop long before they converge.
system: rossler
parameters: {c: 2.5}
initial: [3, 1, 0.1]
seed: 1
jobs:
  - {kind: orbit, t_end: 30, tolerance: 1e-5, maxima: x, section: {variable: y}}
  - {kind: regime, t_end: 300, tolerance: 1e-5}
  - {kind: ffnn, hidden: [4], epochs: 3, t_end: 60, tolerance: 1e-5, samples: 400, recipe: [tuned, paper]}
  - {kind: legendre, degree: 2, t_end: 60, tolerance: 1e-5, samples: 400}
  # Its first guess depends on the SIMD width, so this one does converge: to the best that so few neurons can do.
  - {kind: lenn, name: lenn-lm, t_end: 2, neurons: 4, windows: 2, optimisers: [lm], error_limit: 1}
  - kind: lenn
    name: lenn-search
    optimisers: [[firefly, archimedes], [pso, de]]
    t_end: 2
    neurons: 4
    windows: 2
    evaluations: 400
