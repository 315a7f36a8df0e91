"""Whole fits beside the product that a conventional Levenberg-Marquardt pays in every epoch.

    ffnn_training.py BUILD_FOLDER [paper|tuned|wide|lorenz96]

The yardstick is one OpenBLAS dsyrk over the dense Jacobian, on one core. Our times are the `seconds` of
tasks run through the command line, so they include the orbit and the scores.
"""

import csv
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg.blas import dsyrk
from threadpoolctl import threadpool_info, threadpool_limits

# A larger Jacobian is timed in part: the product's time is proportional to its rows.
MOST_ELEMENTS = 40_000_000
FEWEST_ROWS = 1024


@dataclass
class Case:
    name: str
    settings: str
    system: str = "dynamo"
    outputs: int = 4


SUITES = {
    "paper": [
        Case("paper", "recipe: paper, hidden: [16], repeats: 3"),
        Case("paper", "recipe: paper, hidden: [32, 16], epochs: 60"),
    ],
    "tuned": [
        *(Case("tuned", f"hidden: {hidden}, repeats: 5") for hidden in ([16], [20], [24, 12], [32, 16])),
        Case("10x samples", "hidden: [16], samples: 172730, repeats: 5"),
        Case("10x samples", "hidden: [32, 16], samples: 172730"),
    ],
    "wide": [Case("tuned", "hidden: [64, 64]")],
    "lorenz96": [Case("lorenz96", "hidden: [128]", "lorenz96", 40)],
}


def yardstick(residuals: int, weights: int) -> float:
    rows = residuals if residuals * weights <= MOST_ELEMENTS else max(FEWEST_ROWS, 8_000_000 // weights)
    jacobian = np.random.default_rng(1).random((rows, weights))
    product = np.zeros((weights, weights), order="F")
    times = []
    for _ in range(5 if weights < 1000 else 1):
        # Whichever layout of the Jacobian suits OpenBLAS better.
        for matrix, transposed in ((jacobian.T, 0), (jacobian.reshape(weights, rows).T, 1)):
            start = time.perf_counter()
            dsyrk(1.0, matrix, c=product, trans=transposed, lower=1, overwrite_c=1)
            times.append(time.perf_counter() - start)
    return min(times) * residuals / rows


def train(program: Path, case: Case) -> tuple[list[dict[str, str]], float]:
    """The tasks' rows, and the peak memory of the run in MB."""
    with tempfile.TemporaryDirectory() as folder:
        study, archive, peak = (Path(folder, name) for name in ("study.yaml", "study.h5", "peak"))
        study.write_text(f"system: {case.system}\njobs:\n  - {{kind: ffnn, free_run: 0, {case.settings}}}\n")
        # GNU time, because a child of this process would inherit its peak.
        command: list[str | Path] = ["time", "-f", "%M", "-o", peak, program, "run", study, "-o", archive]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        table = subprocess.check_output([program, "export", archive, "--job", "ffnn"], text=True)
        return list(csv.DictReader(io.StringIO(table))), float(peak.read_text()) / 1000


def report(program: Path, case: Case) -> None:
    rows, megabytes = train(program, case)
    seconds, epochs, error = (
        statistics.median(float(row[name]) for row in rows) for name in ("seconds", "epochs_run", "test_mse")
    )
    examples = int(rows[0]["samples_used"]) * 70 // 100 - 1
    product = yardstick(examples * case.outputs, int(rows[0]["weights"]))
    print(
        f"{case.name:13}{rows[0]['architecture']:11}{epochs:7.0f}{error:10.1e}{megabytes:5.0f}{seconds:8.3f}"
        f"{product:9.4f}{seconds / product:11.2f}{product * epochs / seconds:13.1f}",
        flush=True,
    )


def main() -> None:
    # These can force a slower kernel on OpenBLAS, which has read them already.
    if [name for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if os.environ.pop(name, None) is not None]:
        os.execv(sys.executable, [sys.executable, *sys.argv])
    for library in threadpool_info():
        print(library["internal_api"], library["version"], library.get("architecture", ""))
    print(
        f"{'':24}{'epochs':>7}{'test MSE':>10}{'MB':>5}{'fit s':>8}{'dsyrk s':>9}{'fit/dsyrk':>11}{'dsyrk/epoch':>13}"
    )
    with threadpool_limits(1):
        for suite in sys.argv[2:] or SUITES:
            for case in SUITES[suite]:
                report(Path(sys.argv[1]) / "dynasweep", case)


if __name__ == "__main__":
    main()
