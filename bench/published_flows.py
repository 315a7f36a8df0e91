"""Every smooth flow of tests/data/flows.json, typed in, with one exponent over 500 turns, beside heyoka.

Usage: published_flows.py BUILD_DIR [NAME ...]
"""

import json
import re
import statistics
import sys
from pathlib import Path
from typing import Any

from beside_heyoka import HEADING, Case, compare, typed_case


def case_of(flow: dict[str, Any], orbits: int = 1024) -> Case:
    """The starts differ a little in the first variable."""
    system, start = flow["system"], flow["initial"]
    initial = dict(zip(system["equations"], start))
    initial[next(iter(initial))] = {"from": start[0], "to": 1.01 * start[0] + 1e-4, "count": orbits}
    return typed_case(system, f"initial: {json.dumps(initial)}", 500 * flow["turn"], 3 * flow["turn"])


def smooth_flows() -> dict[str, dict[str, Any]]:
    flows = json.loads((Path(__file__).parent.parent / "tests" / "data" / "flows.json").read_text())
    return {
        flow["system"]["name"]: flow
        for flow in flows
        if not re.search(r"\b(abs|sign|heaviside)\(", " ".join(flow["system"]["equations"].values()))
    }


def main() -> None:
    flows = smooth_flows()
    print(HEADING)
    ratios = [compare(Path(sys.argv[1], "dynasweep"), name, case_of(flows[name])) for name in sys.argv[2:] or flows]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}, of {len(ratios)} flows")


if __name__ == "__main__":
    main()
