"""Regime maps on one core: a whole `dynasweep run`, archive included, beside heyoka's batch mode.

Usage: regime_map.py BUILD_DIR [CASE ...]

heyoka integrates the same orbits with the same number of tangents, with fast_math and its widest vectors,
at the better of two batch sizes. Its compilation is not counted, it computes no verdict and writes nothing,
and it is timed on an even subset of the map. Errors are medians at a short time, against heyoka in extended
precision.
"""

import csv
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import heyoka as hy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Equations = Callable[[list[Any]], list[Any]]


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


@dataclass(frozen=True)
class Case:
    system: str
    equations: Equations
    variables: tuple[str, ...]
    parameter: str
    grid: str
    t_end: float
    t_error: float
    heyoka_tolerance: float
    exponents: int = 1
    escape_radius: float | None = None


def dynamo_grid(count: int, amplitude: float) -> str:
    return (
        f"parameters: {{R: {{from: 1.5, to: 6, count: {count}}}}}\n"
        f"initial: {{x: {{from: 0.3, to: {amplitude}, count: {count}}}, p: x, X: 0.01, P: 0.01}}"
    )


DYNAMO = Case("dynamo", dynamo, ("x", "p", "X", "P"), "R", dynamo_grid(200, 1.1), 3000, 100, 1e-8)
LORENZ_GRID = "parameters: {rho: {from: 20, to: 100, count: 2048}}"
LORENZ96_GRID = "parameters: {F: {from: 5, to: 10, count: 512}}"
CASES = {
    "dynamo": DYNAMO,
    "spectrum": replace(DYNAMO, grid=dynamo_grid(80, 1.1), exponents=4),
    "escaping": replace(DYNAMO, grid=dynamo_grid(140, 2.4), escape_radius=20),
    "lorenz": Case("lorenz", lorenz, ("x", "y", "z"), "rho", LORENZ_GRID, 200, 5, 1e-8),
    "lorenz96": Case("lorenz96", lorenz96, tuple(f"x{i + 1}" for i in range(40)), "F", LORENZ96_GRID, 100, 2, 1e-6),
}


def run_dynasweep(program: Path, case: Case, t_end: float) -> tuple[float, list[dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        study, archive = Path(folder, "map.yaml"), Path(folder, "map.h5")
        job = f"{{kind: regime, t_end: {t_end}, exponents: {case.exponents}}}"
        study.write_text(f"system: {case.system}\n{case.grid}\njobs: [{job}]\n")
        start = time.perf_counter()
        subprocess.run([program, "run", study, "-o", archive], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        table = subprocess.run([program, "export", archive], check=True, capture_output=True, text=True).stdout
    return seconds, list(csv.DictReader(io.StringIO(table)))


def columns(rows: list[dict[str, str]], names: list[str]) -> Array:
    return np.array([[float(row[name]) for row in rows] for name in names])


def variational_system(case: Case, tangents: int) -> list[tuple[Any, Any]]:
    state = [hy.expression(name) for name in case.variables]
    slopes = case.equations(state)
    system = list(zip(state, slopes))
    jacobian = hy.diff_tensors(slopes, diff_args=state).jacobian
    for k in range(tangents):
        tangent = [hy.expression(f"v{k}_{i}") for i in range(len(state))]
        system += [(v, hy.sum([entry * u for entry, u in zip(row, tangent)])) for v, row in zip(tangent, jacobian)]
    return system


class Heyoka:
    def __init__(self, case: Case, width: int) -> None:
        self.case, self.width, self.size = case, width, len(case.variables)
        self.integrator = hy.taylor_adaptive_batch(
            variational_system(case, case.exponents),
            np.zeros((self.size * (1 + case.exponents), width)),
            pars=np.zeros((1, width)),
            tol=case.heyoka_tolerance,
            fast_math=True,
            force_avx512=True,
            compact_mode=self.size > 10,
        )

    def run(self, parameters: Array, starts: Array, t_end: float) -> tuple[float, Array]:
        """The seconds for each orbit, and the last states. Tangents are rescaled ten times, not orthogonalised."""
        state, ends = self.integrator.state, np.empty_like(starts)
        tangents = state[self.size :].reshape(self.case.exponents, self.size, self.width)
        begun = time.perf_counter()
        for first in range(0, starts.shape[1], self.width):
            batch = slice(first, first + self.width)
            self.integrator.set_time(0.0)
            self.integrator.pars[:] = parameters[:, batch]
            state[: self.size] = starts[:, batch]
            tangents[:] = np.eye(self.case.exponents, self.size)[:, :, None] + 0.1
            for part in range(1, 11):
                tangents /= np.abs(tangents).max(axis=1, keepdims=True)
                self.integrator.propagate_until(t_end * part / 10)
            ends[:, batch] = state[: self.size]
        return (time.perf_counter() - begun) / starts.shape[1], ends


def exact_ends(case: Case, parameters: Array, starts: Array) -> Array:
    wide = np.longdouble
    integrator = hy.taylor_adaptive(
        variational_system(case, 0), starts[:, 0].astype(wide), pars=[wide(0)], fp_type=wide, compact_mode=True
    )
    ends = np.empty_like(starts)
    for orbit in range(starts.shape[1]):
        integrator.time = wide(0)
        integrator.pars[:], integrator.state[:] = parameters[:, orbit], starts[:, orbit]
        integrator.propagate_until(wide(case.t_error))
        ends[:, orbit] = integrator.state
    return ends


def compare(program: Path, name: str, case: Case) -> None:
    seconds, rows = run_dynasweep(program, case, case.t_end)
    ours = seconds / len(rows)
    # Runs of 16 neighbours, as heyoka would meet them in the whole map.
    runs = np.linspace(0, len(rows) - 16, min(96, len(rows) // 128)).astype(int)
    picked = (runs[:, None] + np.arange(16)).ravel()
    short_rows = run_dynasweep(program, case, case.t_error)[1]
    subset = [short_rows[index] for index in picked]
    parameters, starts = columns(subset, [case.parameter]), columns(subset, [f"{x}_0" for x in case.variables])

    peers = [Heyoka(case, width) for width in (8, 16)]
    theirs = min(peer.run(parameters, starts, case.t_end)[0] for peer in peers)
    exact = exact_ends(case, parameters[:, ::4], starts[:, ::4])
    ends = columns(subset, [f"{x}_end" for x in case.variables]), peers[0].run(parameters, starts, case.t_error)[1]
    our_error, their_error = (np.median(np.abs(end[:, ::4] - exact).max(axis=0)) for end in ends)
    escaped = sum(row["regime"] == "escaped" for row in rows) / len(rows)
    print(
        f"{name:9}{len(rows):7}{escaped:8.0%}{ours * 1e6:10.0f}{theirs * 1e6:10.0f}{theirs / ours:7.1f}"
        f"{our_error:11.1e}{their_error:11.1e}",
        flush=True,
    )


def main() -> None:
    print("case      orbits escaped   us/orbit  heyoka us  ratio      error     heyoka")
    for name in sys.argv[2:] or CASES:
        compare(Path(sys.argv[1], "dynasweep"), name, CASES[name])


if __name__ == "__main__":
    main()
