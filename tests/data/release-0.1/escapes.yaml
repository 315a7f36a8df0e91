system: {parameters: {r: 1}, equations: {x: r*x}}
parameters: {r: [0.5, 2]}
initial: [1]
jobs: [{kind: orbit, t_end: 1, samples: 2, escape_radius: 3, maxima: x, keep: [series]}]
