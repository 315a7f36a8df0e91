system: van-der-pol
parameters:
  mu: [0.1, 1, 10]
jobs:
  - {kind: period}
  - {kind: regime}
