"""Times a whole `dynasweep run` on one core, archive included, beside heyoka's batch mode.

heyoka integrates the same orbits with as many tangents, with fast_math and its widest vectors, at the better of two
batch sizes. It gets the highest order at which its error is still no smaller than ours. Its compilation is not
counted, it computes no verdict and writes nothing, and it is timed on an even subset of the orbits. Errors are medians
at a short time, against heyoka in extended precision.
"""

import ast
import csv
import functools
import io
import json
import math
import operator
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import heyoka as hy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Equations = Callable[[list[Any]], list[Any]]
HEADING = "case                      orbits  us/orbit heyoka us  ratio    error   heyoka  order"
USUAL_ORDER = 11


@dataclass(frozen=True)
class Case:
    """`points` is the study's text that varies `parameter`, the starts or both. With no exponents the job is `orbit`."""

    system: str
    equations: Equations
    variables: tuple[str, ...]
    points: str
    t_end: float
    t_error: float
    parameter: str | None = None
    exponents: int = 1
    settings: str = ""


def power(base: Any, exponent: Any) -> Any:
    """Whole powers are products, as heyoka's own series of a power fails where the base passes through zero."""
    if isinstance(exponent, hy.expression) or exponent != int(exponent) or exponent <= 2:
        return base**exponent
    return power(base, exponent // 2) ** 2 if exponent % 2 == 0 else base * power(base, exponent - 1)


def value_of(node: ast.expr, names: dict[str, Any]) -> Any:
    operators: dict[type, Callable[[Any, Any], Any]]
    operators = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
    match node:
        case ast.Constant(number):
            return number
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -value_of(operand, names)
        case ast.BinOp(left, sign, right):
            return operators.get(type(sign), power)(value_of(left, names), value_of(right, names))
        case ast.Call(ast.Name(name), [argument]):
            return getattr(hy, name)(value_of(argument, names))
    raise ValueError(f"cannot give heyoka {ast.unparse(node)}")


def typed_case(system: dict[str, Any], points: str, t_end: float, t_error: float, parameter: str | None = None) -> Case:
    """heyoka gets the same formulas, with all parameters but the varied one as numbers."""

    def equations(state: list[Any]) -> list[Any]:
        names = {"pi": math.pi, "t": hy.time, **system.get("parameters", {})}
        names.update(zip(system["equations"], state))
        if parameter:
            names[parameter] = hy.par[0]

        def read(formula: str) -> Any:
            return value_of(ast.parse(formula.replace("^", "**"), mode="eval").body, names)

        for name, formula in system.get("let", {}).items():
            names[name] = read(formula)
        return [hy.expression(0.0) + read(formula) for formula in system["equations"].values()]

    return Case(json.dumps(system), equations, tuple(system["equations"]), points, t_end, t_error, parameter)


def run_study(program: Path, text: str) -> tuple[float, list[dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        study, archive = Path(folder, "map.yaml"), Path(folder, "map.h5")
        study.write_text(text)
        start = time.perf_counter()
        subprocess.run([program, "run", study, "-o", archive], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        table = subprocess.run([program, "export", archive], check=True, capture_output=True, text=True).stdout
    return seconds, list(csv.DictReader(io.StringIO(table)))


def run_case(program: Path, case: Case, t_end: float) -> tuple[float, list[dict[str, str]]]:
    kind = f"regime, exponents: {case.exponents}" if case.exponents else "orbit"
    job = f"{{kind: {kind}, t_end: {t_end}{case.settings}}}"
    return run_study(program, f"system: {case.system}\n{case.points}\njobs: [{job}]\n")


def columns(rows: list[dict[str, str]], names: list[str]) -> Array:
    return np.array([[float(row[name]) for row in rows] for name in names]).reshape(len(names), len(rows))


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
    def __init__(self, case: Case, order: int, width: int, compact: bool = False) -> None:
        self.case, self.width, self.size = case, width, len(case.variables)
        self.integrator = hy.taylor_adaptive_batch(
            variational_system(case, case.exponents),
            np.zeros((self.size * (1 + case.exponents), width)),
            tol=1.01 * math.exp(2 - 2 * order),  # Its steps depend on the tolerance only through the order.
            fast_math=True,
            force_avx512=True,
            compact_mode=compact or self.size > 10,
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
        variational_system(case, 0), starts[:, 0].astype(wide), fp_type=wide, compact_mode=True
    )
    ends = np.empty_like(starts)
    for orbit in range(starts.shape[1]):
        integrator.time = wide(0)
        integrator.pars[:], integrator.state[:] = parameters[:, orbit], starts[:, orbit]
        integrator.propagate_until(wide(case.t_error))
        ends[:, orbit] = integrator.state
    return ends


def sample_of(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Runs of 16 neighbours, as heyoka would meet them in the whole map."""
    runs = np.linspace(0, len(rows) - 16, 2 * max(1, min(48, len(rows) // 512))).astype(int)
    return [rows[index] for index in (runs[:, None] + np.arange(16)).ravel()]


def inputs_of(case: Case, rows: list[dict[str, str]]) -> tuple[Array, Array]:
    return columns(rows, [case.parameter] if case.parameter else []), columns(rows, [f"{x}_0" for x in case.variables])


def matching_order(our_error: float, error_at: Callable[[int], float]) -> int:
    lowest, order, highest = 4, 10, 20
    while order > lowest and error_at(order) < our_error:
        order -= 1
    while order < highest and error_at(order + 1) >= our_error:
        order += 1
    return order


def compare(program: Path, name: str, case: Case) -> float:
    """Prints a row under HEADING, and returns how many times as fast as heyoka we are."""
    seconds, rows = min((run_case(program, case, case.t_end) for _ in range(2)), key=lambda run: run[0])
    ours = seconds / len(rows)
    sample = sample_of(run_case(program, case, case.t_error)[1])
    parameters, starts = inputs_of(case, sample)
    exact = exact_ends(case, parameters[:, ::4], starts[:, ::4])

    def error_of(ends: Array) -> float:
        return float(np.median(np.abs(ends - exact).max(axis=0)))

    @functools.cache
    def error_at(order: int) -> float:
        return error_of(Heyoka(case, order, 8, True).run(parameters[:, ::4], starts[:, ::4], case.t_error)[1])

    our_error = error_of(columns(sample[::4], [f"{x}_end" for x in case.variables]))
    # Where heyoka steps over a steep front, even in extended precision, the errors say nothing.
    has_reference = our_error < 0.01 * np.abs(exact).max()
    order = matching_order(our_error, error_at) if has_reference else USUAL_ORDER
    peers = [Heyoka(case, order, width) for width in (8, 16)]
    theirs = min(peer.run(parameters, starts, case.t_end)[0] for peer in 2 * peers)
    print(
        f"{name:25}{len(rows):7}{ours * 1e6:10.0f}{theirs * 1e6:10.0f}{theirs / ours:7.1f}"
        f"{our_error:9.1e}{error_at(order):9.1e}{order:7}",
        flush=True,
    )
    return theirs / ours
