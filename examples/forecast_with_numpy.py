"""Runs a trained network in NumPy, as `dynasweep predict` does.

    dynasweep export ARCHIVE --task ID --array weights > weights.csv
    dynasweep export ARCHIVE --task ID --array scalers > scalers.csv
    python3 forecast_with_numpy.py weights.csv scalers.csv 0.9,0.9,0.01,0.01 100

It assumes the default activation (tanh), target (increment) and embedding (1).
"""

import sys

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Network:
    def __init__(self, weights_file: str, scalers_file: str) -> None:
        rows = np.loadtxt(weights_file, delimiter=",", skiprows=1)
        self.layers: list[Array] = []
        for layer in np.unique(rows[:, 0]):
            _, unit, _, weight = rows[rows[:, 0] == layer].T
            self.layers.append(weight.reshape(int(unit.max()) + 1, -1))
        scalers = np.loadtxt(scalers_file, delimiter=",", skiprows=1, ndmin=2)
        self.input_offset, self.input_scale, self.output_offset, self.output_scale = scalers.T

    def step(self, state: Array) -> Array:
        """The next state, for one state or for a matrix with one in each row."""
        values = (state - self.input_offset) / self.input_scale
        for matrix in self.layers:
            values = values @ matrix[:, :-1].T + matrix[:, -1]
            if matrix is not self.layers[-1]:
                values = np.tanh(values)
        following: Array = state + self.output_offset + self.output_scale * values
        return following


def main() -> None:
    weights_file, scalers_file, start, steps = sys.argv[1:]
    network = Network(weights_file, scalers_file)
    states = [np.array(start.split(","), dtype=np.float64)]
    for _ in range(int(steps)):
        states.append(network.step(states[-1]))
    np.savetxt(sys.stdout, states, delimiter=",", fmt="%.17g")


if __name__ == "__main__":
    main()
