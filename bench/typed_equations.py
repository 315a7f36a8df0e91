"""Regime maps of typed-in equations on one core, beside the built-in dynamo and heyoka's compiled code.

Usage: typed_equations.py BUILD_DIR [builtin | dynamo | waves | pendulum ...]

regime_map.py describes how heyoka is set up and how errors are measured.
"""

import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import heyoka as hy
from regime_map import DYNAMO, Case, compare, dynamo_grid, run_dynasweep


def typed_dynamo() -> str:
    study = (Path(__file__).parent.parent / "configs" / "dynamo-typed.yaml").read_text()
    return study[study.index("system:") + len("system:") : study.index("\nparameters:")]


def waves(state: list[Any]) -> list[Any]:
    """Thomas's cyclic flow with Gaussian bumps: nine transcendental functions among three equations."""
    x, y, z = state
    cycles = (x, y, z), (y, z, x), (z, x, y)
    return [hy.sin(v) - 0.18 * u + hy.par[0] * hy.exp(-(w**2)) * hy.cos(u) for u, v, w in cycles]


def pendulum(state: list[Any]) -> list[Any]:
    x, v = state
    return [v, -0.5 * v - hy.sin(x) + hy.par[0] * hy.cos(2 / 3 * hy.time)]


def typed_case(equations: dict[str, str], peer: Any, start: str, values: str, heyoka_tolerance: float) -> Case:
    lines = "".join(f"\n  {name}: {formula}" for name, formula in equations.items())
    system = textwrap.indent(f"\nparameters: {{k: 0}}\nequations:{lines}", "  ")
    grid = f"parameters: {{k: {{{values}, count: 2048}}}}\ninitial: {start}"
    return Case(system, peer, tuple(equations), "k", grid, 1000, 20, heyoka_tolerance)


BUILTIN = replace(DYNAMO, grid=dynamo_grid(100, 1.1))
WAVES = {u: f"sin({v}) - 0.18*{u} + k*exp(-{w}^2)*cos({u})" for u, v, w in ("xyz", "yzx", "zxy")}
PENDULUM = {"x": "v", "v": "-0.5*v - sin(x) + k*cos(2/3*t)"}
CASES = {
    "dynamo": replace(BUILTIN, system=typed_dynamo()),
    "waves": typed_case(WAVES, waves, "[1, 0, 0.5]", "from: 0, to: 0.3", 1e-7),
    "pendulum": typed_case(PENDULUM, pendulum, "[0.2, 0]", "from: 0.9, to: 1.5", 1e-8),
}


def main() -> None:
    program = Path(sys.argv[1], "dynasweep")
    names = sys.argv[2:] or ["builtin", *CASES]
    if "builtin" in names:
        names.remove("builtin")
        builtin, typed = (
            min(run_dynasweep(program, case, case.t_end)[0] for _ in range(3)) for case in (BUILTIN, CASES["dynamo"])
        )
        print(f"dynamo map: built in {builtin:.2f} s, typed in {typed:.2f} s, ratio {typed / builtin:.2f}\n")
    print("case      orbits escaped   us/orbit  heyoka us  ratio      error     heyoka")
    for name in names:
        compare(program, name, CASES[name])


if __name__ == "__main__":
    main()
