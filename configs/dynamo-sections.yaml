# Series, portraits and Poincare sections for the two starts of Kopp (2025), Figures 8 to 13.
# The planes are our choice: X = 0 for the velocity (x, p), and x = 0 for the field (X, P).
system: dynamo
parameters:
  R: [2, 5]
initial:
  - [0.8, 0.8, 0.01, 0.01]
  - [0.9, 0.9, 0.01, 0.01]
jobs:
  - {kind: orbit, name: series, t_end: 3000, samples: 6001}
  - kind: orbit
    name: velocity-section
    t_end: 5e4
    section: {variable: X, value: 0, direction: both}
    keep: [section]
  - kind: orbit
    name: field-section
    t_end: 5e4
    section: {variable: x, value: 0, direction: both}
    keep: [section]
