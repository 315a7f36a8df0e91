"""Rossler's 513 x 513 map of regimes and peaks with `refine`, on one core, beside heyoka's brute force to t = 1e4.

Usage: refined_map.py BUILD_DIR

heyoka is timed on a sample of the cells, as beside_heyoka.py describes, at order 9: its tolerance of 1e-7 is ours.
"""

import sys
from pathlib import Path
from typing import Any

import heyoka as hy
import numpy as np
from beside_heyoka import Case, Heyoka, run_study

SIDE = 513
STUDY = f"""
system: {{parameters: {{a: 0.2, c: 5.7}}, equations: {{x: -y - z, y: x + a*y, z: 0.2 + z*(x - c)}}}}
parameters: {{a: {{from: 0.1, to: 0.3, count: {SIDE}}}, c: {{from: 2, to: 14, count: {SIDE}}}}}
initial: [1, 1, 0]
jobs: [{{kind: regime, exponents: 1, refine: [regime, peaks]}}]
"""


def rossler(state: list[Any]) -> list[Any]:
    x, y, z = state
    return [-y - z, x + hy.par[0] * y, 0.2 + z * (x - hy.par[1])]


def main() -> None:
    seconds, rows = run_study(Path(sys.argv[1], "dynasweep"), STUDY)
    a, c = np.linspace(0.1, 0.3, SIDE), np.linspace(2, 14, SIDE)
    # Runs of 16 neighbours, as heyoka would meet them in the whole map.
    sample = np.array([(a[i], c[j + k]) for i in range(32, SIDE, 64) for j in range(24, SIDE, 64) for k in range(16)]).T
    starts = np.repeat([[1.0], [1.0], [0.0]], sample.shape[1], axis=1)
    case = Case("", rossler, ("x", "y", "z"), "", 1e4, 0)
    theirs = SIDE**2 * min(Heyoka(case, 9, width).run(sample, starts, case.t_end)[0] for width in (8, 16))
    print(
        f"{len(rows) / SIDE**2:.1%} of the cells in {seconds:.1f} s; heyoka {theirs:.0f} s; ratio {theirs / seconds:.1f}"
    )


if __name__ == "__main__":
    main()
