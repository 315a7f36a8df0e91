# The periodic windows, or shrimps, in the chaos of the Rossler system.
# Only the cells near a change of regime or peaks are computed; remove `refine` to compute the rest.
#   dynasweep plot ARCHIVE map --metric peaks -o shrimps.png
system: rossler
parameters:
  a: {from: 0.18, to: 0.3, count: 251}
  b: 0.2
  c: {from: 3, to: 8.5, count: 251}
jobs:
  - {kind: regime, exponents: 1, refine: [regime, peaks]}
