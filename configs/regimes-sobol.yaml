# A Sobol sample of all four physical parameters, with full spectra. Raising the count keeps these points.
system: dynamo
parameters:
  R: {from: 1.5, to: 6}
  Pm: {from: 0.5, to: 1.5}
  Pr: {from: 0.5, to: 1.5}
  Q: {from: 0.3, to: 2, scale: log}
sample: {method: sobol, count: 4096}
initial: [0.8, 0.8, 0.01, 0.01]
jobs:
  - {kind: regime, t_end: 1e4, t_max: 8e4}
