"""Maps of built-in and typed-in systems on one core, beside heyoka as beside_heyoka.py describes.

Usage: regime_map.py BUILD_DIR [CASE ...]
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import heyoka as hy
from beside_heyoka import HEADING, Case, compare, typed_case


def dynamo(state: list[Any]) -> list[Any]:
    """At Pm = Pr = Q = 1, and with two divisions for each pair, which both favour heyoka."""
    x, p, big_x, big_p = state
    r = hy.par[0]

    def coefficients(w: Any, h: Any) -> tuple[Any, Any]:
        w2, q = w * w, h * h
        g = 1 + w2
        a = (1 - w2 + q) ** 2 + 4 * w2
        gs = (1 - w2 + q) * g
        n = a * g + r * gs
        d = a * (n + r * (gs + r * g))
        return r * g * (g - q) / d, n / d

    (alpha_p, beta_p), (alpha_x, beta_x) = coefficients(p, big_p), coefficients(x, big_x)
    return [alpha_p * p + 0.01, 0.01 - alpha_x * x, 0.001 - beta_p * big_p, beta_x * big_x + 0.001]


def lorenz(state: list[Any]) -> list[Any]:
    x, y, z = state
    return [10 * (y - x), x * (hy.par[0] - z) - y, x * y - 8 / 3 * z]


def lorenz96(x: list[Any]) -> list[Any]:
    return [(x[(i + 1) % 40] - x[i - 2]) * x[i - 1] - x[i] + hy.par[0] for i in range(40)]


def dynamo_grid(count: int, amplitude: float) -> str:
    return (
        f"parameters: {{R: {{from: 1.5, to: 6, count: {count}}}}}\n"
        f"initial: {{x: {{from: 0.3, to: {amplitude}, count: {count}}}, p: x, X: 0.01, P: 0.01}}"
    )


def line(parameter: str, first: float, last: float, count: int = 4096) -> str:
    return f"parameters: {{{parameter}: {{from: {first}, to: {last}, count: {count}}}}}"


def typed_dynamo() -> str:
    study = (Path(__file__).parent.parent / "configs" / "dynamo-typed.yaml").read_text()
    return study[study.index("system:") + len("system:") : study.index("\nparameters:")]


# Thomas's cyclic flow with Gaussian bumps: nine transcendental functions among three equations.
WAVES = {
    "parameters": {"k": 0},
    "equations": {u: f"sin({v}) - 0.18*{u} + k*exp(-{w}^2)*cos({u})" for u, v, w in ("xyz", "yzx", "zxy")},
}
PENDULUM = {"parameters": {"k": 0}, "equations": {"x": "v", "v": "-0.5*v - sin(x) + k*cos(2/3*t)"}}
# A gas bubble of 10 micrometres in water, driven at 100 kHz by a pressure of k bar (Keller and Miksis 1980). The radius
# is in units of that at rest, and the time in periods.
BUBBLE = {
    "parameters": {"k": 0, "mach": 6.7e-4, "ambient": 100, "tension": 14.4, "viscosity": 0.4},
    "let": {
        "gas": "(ambient + tension)*r^-4.2",
        "push": "gas - ambient - (tension + viscosity*u)/r - 100*k*sin(2*pi*t)",
        "push_rate": "-4.2*gas*u/r + (tension + viscosity*u)*u/r^2 - 200*pi*k*cos(2*pi*t)",
    },
    "equations": {
        "r": "u",
        "u": "((1 + mach*u)*push + mach*r*push_rate - 1.5*(1 - mach*u/3)*u^2)/((1 - mach*u)*r + mach*viscosity)",
    },
}

DYNAMO = Case("dynamo", dynamo, ("x", "p", "X", "P"), dynamo_grid(200, 1.1), 3000, 100, "R")
LORENZ = Case("lorenz", lorenz, ("x", "y", "z"), line("rho", 20, 100), 200, 5, "rho")
CASES = {
    "lorenz": LORENZ,
    "lorenz-spectrum": replace(LORENZ, exponents=3),
    "lorenz-orbit": replace(LORENZ, exponents=0, settings=", samples: 2"),
    "pendulum": typed_case(PENDULUM, line("k", 0.9, 1.5) + "\ninitial: [0.2, 0]", 2000, 20, "k"),
    "keller-miksis": typed_case(BUBBLE, line("k", 0.1, 1.2, 1024) + "\ninitial: [1, 0]", 100, 1, "k"),
    "waves": typed_case(WAVES, line("k", 0, 0.3, 2048) + "\ninitial: [1, 0, 0.5]", 1000, 20, "k"),
    "lorenz96": Case("lorenz96", lorenz96, tuple(f"x{i + 1}" for i in range(40)), line("F", 5, 10, 512), 100, 2, "F"),
    "dynamo": DYNAMO,
    "dynamo-typed": replace(DYNAMO, system=typed_dynamo(), settings=", escape_radius: 20"),
    "dynamo-escaping": replace(DYNAMO, points=dynamo_grid(140, 2.4)),
    "dynamo-spectrum": replace(DYNAMO, points=dynamo_grid(80, 1.1), exponents=4),
}


def main() -> None:
    print(HEADING)
    for name in sys.argv[2:] or CASES:
        compare(Path(sys.argv[1], "dynasweep"), name, CASES[name])


if __name__ == "__main__":
    main()
