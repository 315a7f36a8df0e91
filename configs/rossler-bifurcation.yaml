# Period doubling in the Rossler system: the maxima of x against c, and the exponents beside them.
#   dynasweep plot ARCHIVE bifurcation -o bifurcation.png
system: rossler
parameters:
  c: {from: 2, to: 7, step: 0.005}
jobs:
  - {kind: orbit, t_end: 2000, transient: 1000, maxima: x, keep: [maxima]}
  - {kind: regime}
