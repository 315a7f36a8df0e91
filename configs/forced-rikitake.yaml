# The Rikitake two-disc dynamo under a periodic torque: its regime by the forcing's strength and frequency.
system:
  name: forced-rikitake
  parameters: {mu: 1, a: 1, drive: 0, omega: 1}
  let:
    lag: z - a
  equations:
    x: -mu*x + y*z
    y: -mu*y + x*lag
    z: 1 - x*y + drive*sin(omega*t)
parameters:
  drive: {from: 0, to: 2, step: 0.05}
  omega: {from: 0.5, to: 3, step: 0.1}
initial: [1, 0, 0.5]
jobs:
  - {kind: regime, t_end: 2000, t_max: 1e4}
