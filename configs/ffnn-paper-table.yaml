# Table 1 of Kopp (2025), with ten repeats: trained as in the paper, and by the tuned recipe.
#   dynasweep table ARCHIVE
system: dynamo
parameters: {R: 5}
initial: [0.9, 0.9, 0.01, 0.01]
jobs:
  - kind: ffnn
    recipe: [paper, tuned]
    hidden: [[16], [20], [24, 12], [32, 16]]
    repeats: 10
  - {kind: legendre, degree: [3, 5, 9]}
seed: 1
