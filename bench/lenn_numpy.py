"""The Firefly-Archimedes loop beside NumPy, on one core: lenn_numpy.py BUILD_FOLDER.

NumPy runs the same search on the paper's first scenario, with all 40 members in every call. It does so
twice: with the network evaluated as the paper writes it, by the Legendre recurrence at every point, and
with dynasweep's own shortcut of collecting each network into one polynomial first.
"""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
# From phi, omega and beta (neuron, variable * member) to values and slopes (point, variable * member).
Network = Callable[[Array, Array, Array], tuple[Array, Array]]

SIGMA, RHO, BETA, START = 0.1, 0.2, -0.3, 0.5
MEMBERS, DEGREE, EVALUATIONS, BOUND = 40, 9, 300_000, 10.0
SIZE = 3 * DEGREE * 3
SPEED = 0.65  # the largest slope at the start, which scales the networks

NODES, DOUBLED_WEIGHTS = legendre.leggauss(DEGREE + 2)
WEIGHTS = np.tile(DOUBLED_WEIGHTS / 2, 3)
POINTS = np.concatenate([[0.0], (NODES + 1) / 2])[:, None]
CENTRES = np.array([0.0, 1.9, -0.95]).repeat(3 * DEGREE)[:, None]
PHI_RADII = np.arange(1, DEGREE + 1).repeat(3) ** -0.5
RADII = np.concatenate([PHI_RADII, np.array([0.1 / 3, 0.1 / 6]).repeat(3 * DEGREE)])[:, None]


def by_recurrence(phi: Array, omega: Array, beta: Array) -> tuple[Array, Array]:
    """Each step drops the neuron that has reached its degree."""
    x = omega[:, None] * POINTS + beta[:, None]
    values, slopes = np.empty_like(x), np.empty_like(x)
    before, value, slope = np.ones_like(x), x, np.ones_like(x)
    for n in range(1, DEGREE):
        values[n - 1], slopes[n - 1] = value[0], slope[0]
        x, before, value, slope = x[1:], before[1:], value[1:], slope[1:]
        slope *= x
        slope += (n + 1) * value
        following = x * value
        following *= (2 * n + 1) / (n + 1)
        following -= n / (n + 1) * before
        before, value = value, following
    values[-1], slopes[-1] = value[0], slope[0]
    return np.einsum("nm,npm->pm", phi, values), np.einsum("nm,npm->pm", phi * omega, slopes)


def shift_table() -> Array:
    """L_p(b + y) is the sum of table[p - 1, k, j] b^j y^k."""
    table = np.zeros((DEGREE, DEGREE + 1, DEGREE + 1))
    for p in range(1, DEGREE + 1):
        for power, coefficient in enumerate(legendre.leg2poly([0] * p + [1])):
            for k in range(power + 1):
                table[p - 1, k, power - k] = coefficient * math.comb(power, k)
    return table


SHIFTS = shift_table()
EXPONENTS = np.arange(DEGREE + 1)
POWERS = (POINTS - 0.5) ** EXPONENTS
POWER_SLOPES = EXPONENTS * (POINTS - 0.5) ** np.maximum(EXPONENTS - 1, 0)


def by_polynomial(phi: Array, omega: Array, beta: Array) -> tuple[Array, Array]:
    bases = np.array([beta + 0.5 * omega, omega])
    powers = np.empty((DEGREE + 1, *bases.shape))
    powers[0, 0], powers[0, 1] = 1, phi
    for k in range(DEGREE):
        np.multiply(powers[k], bases, out=powers[k + 1])
    shifted = SHIFTS @ powers[:, 0].transpose(1, 0, 2)
    coefficients = np.einsum("nkm,knm->km", shifted, powers[:, 1])
    return POWERS @ coefficients, POWER_SLOPES @ coefficients


class Search:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.random = np.random.Generator(np.random.SFC64(1))
        self.x = self.random.uniform(-1, 1, (SIZE, MEMBERS))
        self.costs = self.fitness(self.x)
        self.used = MEMBERS

    def fitness(self, coordinates: Array) -> Array:
        phi, omega, beta = (CENTRES + RADII * coordinates).reshape(3, DEGREE, -1)
        values, slopes = self.network(SPEED * phi, omega, beta)
        x, y, z = (values[1:] + (START - values[0])).reshape(-1, 3, MEMBERS).transpose(1, 0, 2)
        residuals = np.array([SIGMA * (y - x), x * (RHO - z) - y, x * y - BETA * z])
        residuals -= slopes[1:].reshape(-1, 3, MEMBERS).transpose(1, 0, 2)
        residuals *= residuals
        costs: Array = WEIGHTS @ residuals.reshape(-1, MEMBERS)
        return costs

    def offer(self, candidates: Array) -> int:
        costs = self.fitness(candidates.clip(-BOUND, BOUND, out=candidates))
        better = costs < self.costs
        np.copyto(self.x, candidates, where=better)
        np.copyto(self.costs, costs, where=better)
        self.used += MEMBERS
        return int(np.count_nonzero(better))

    def firefly(self, until: float) -> None:
        noise = 0.2
        while self.used < until:
            moves = 0
            for other in np.argsort(self.costs)[: MEMBERS // 2]:
                step = self.x[:, other, None] - self.x
                pull = 0.5 * np.exp(np.einsum("im,im->m", step, step) * (-0.25 / SIZE))
                step *= pull * (self.costs > self.costs[other])
                step += self.random.uniform(-noise, noise, step.shape)
                step += self.x
                moves += self.offer(step)
            noise *= math.exp(3 * (moves / (MEMBERS * (MEMBERS // 2)) - 0.35))

    def archimedes(self, until: float) -> None:
        first, shape = self.used, self.x.shape
        density, volume, acceleration = self.random.random((3, *shape))
        while self.used < until:
            progress = (self.used - first) / (until - first)
            transfer, decay = math.exp(progress - 1), math.exp(1 - progress) - progress
            best, approach = self.costs.argmin(axis=0, keepdims=True), self.random.random()
            density += approach * (density[:, best] - density)
            volume += approach * (volume[:, best] - volume)
            other = self.random.integers(MEMBERS, size=MEMBERS) if transfer < 0.45 else best
            raw = density[:, other] + volume[:, other] * acceleration[:, other]
            raw = raw / (self.random.random(MEMBERS) * density * volume)
            acceleration = (raw - raw.min()) * (0.9 / np.ptp(raw)) + 0.1
            step = decay * self.random.random(shape) * acceleration
            if transfer < 0.4:
                self.offer(self.x + 2 * step * (self.x[:, other] - self.x))
            else:
                step *= np.where(self.random.random(shape) <= 0.5, 6, -6)
                self.offer(self.x[:, best] + step * (min(1, 2 * transfer) * self.x[:, best] - self.x))


def run_numpy(network: Network) -> tuple[float, float]:
    """The best rate of three runs, and the fitness that they reach."""
    rates = []
    for _ in range(3):
        start = time.perf_counter()
        search = Search(network)
        search.firefly(0.9 * EVALUATIONS)
        search.archimedes(EVALUATIONS)
        rates.append(search.used / (time.perf_counter() - start))
    return max(rates), float(search.costs.min())


def main() -> None:
    # Freeing one large block stops glibc from handing NumPy's temporaries back to the kernel at every call,
    # which would make the recurrence three times slower.
    np.empty(2_000_000)
    program = Path(sys.argv[1]) / "bench" / "lenn_swarm"
    ours, fitness = map(float, subprocess.check_output([program], text=True).split()[-2:])
    print(f"{'':28}{'evaluations/s':>14}{'fitness':>10}{'ratio':>7}")
    print(f"{'dynasweep':28}{ours:14.3g}{fitness:10.2g}")
    with threadpool_limits(1):
        for name, network in (("recurrence", by_recurrence), ("one polynomial", by_polynomial)):
            rate, fitness = run_numpy(network)
            print(f"{'NumPy, ' + name:28}{rate:14.3g}{fitness:10.2g}{ours / rate:7.0f}")


if __name__ == "__main__":
    main()
