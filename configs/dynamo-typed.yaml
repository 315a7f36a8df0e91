# The dynamo as typed-in equations: a starting point for changing the model without a compiler.
system:
  name: typed-dynamo
  parameters: {R: 5, Pm: 1, Pr: 1, Q: 1, c1: 0.01, c2: 0.01, c3: 0.001, c4: 0.001}
  let:
    # For the velocity x and the field X.
    q1: Q*X^2
    G1: 1 + Pm^2*x^2
    A1: (1 - Pm*x^2 + q1)^2 + x^2*(1 + Pm)^2
    d1: A1*(1 + Pr^2*x^2) + 2*R*((1 - Pr*x^2)*G1 + q1*(1 + Pm*x^2)) + R^2*G1
    S1: 1 - Pr*x^2 + q1*(1 + Pr*Pm*x^2)/G1
    M1: A1*(1 + Pr^2*x^2)/G1 + 2*R*S1 + R^2
    alpha1: R*G1*((1 + Pr)*G1 + q1*(Pr - Pm))*(1 - q1*Pm/G1)/(2*A1*d1)
    beta1: (Pm^2/A1)*(1 - R*(S1 + R)/M1)
    # For the velocity p and the field P.
    q2: Q*P^2
    G2: 1 + Pm^2*p^2
    A2: (1 - Pm*p^2 + q2)^2 + p^2*(1 + Pm)^2
    d2: A2*(1 + Pr^2*p^2) + 2*R*((1 - Pr*p^2)*G2 + q2*(1 + Pm*p^2)) + R^2*G2
    S2: 1 - Pr*p^2 + q2*(1 + Pr*Pm*p^2)/G2
    M2: A2*(1 + Pr^2*p^2)/G2 + 2*R*S2 + R^2
    alpha2: R*G2*((1 + Pr)*G2 + q2*(Pr - Pm))*(1 - q2*Pm/G2)/(2*A2*d2)
    beta2: (Pm^2/A2)*(1 - R*(S2 + R)/M2)
  equations:
    x: alpha2*p + c1
    p: -alpha1*x + c2
    X: -beta2*P + c3
    P: beta1*X + c4
parameters:
  R: {from: 1.5, to: 6, count: 40}
initial: {x: {from: 0.3, to: 1.1, count: 40}, p: x, X: 0.01, P: 0.01}
jobs:
  - {kind: regime, t_end: 1e4, exponents: 1, escape_radius: 20}
