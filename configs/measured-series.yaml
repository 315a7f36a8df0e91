# Predictors for a series of one column. Earlier samples stand in for the variables that were not measured.
data: {file: rossler-x.csv, time: t, columns: [x]}
jobs:
  - {kind: legendre, embedding: [1, 2, 3, 4], delay: [1, 2, 4]}
  - {kind: ffnn, hidden: [12], embedding: [1, 2, 3, 4], delay: [1, 2, 4], repeats: 3}
