"""Times markov_skill beside Storm and icepool, and checks every answer: `python -m tests.benchmarks.peers`."""

import argparse
import json
import math
from pathlib import Path

from tests.benchmarks.measure import figure, heading, measured, row

WORKLOADS = json.loads(Path(__file__).with_name("workloads.json").read_text())
PEERS = ("storm-exact", "icepool", "storm-float")
TOO_LARGE = {("stalker0-optimal-5", "storm-exact")}
"""It needs over 8 GB."""


def compare(name: str, work: dict, peers: list[str], runs: int) -> None:
    """For another party there is no stored answer, so the tools must agree with one another."""
    tools = ["ours", *(peer for peer in peers if (name, peer) not in TOO_LARGE)]
    results = {tool: result for tool in tools if (result := measured("run", tool, json.dumps(work), runs=runs))}
    for tool, result in results.items():
        for key, expected in work["expected"].items():
            if not math.isclose(result[key], results["ours"][key] if expected is None else expected, rel_tol=1e-9):
                raise SystemExit(f"{tool} gives {key} {result[key]} for {name}, which is wrong.")
    ours = results["ours"]

    def ratio(peer: str) -> str:
        if (theirs := results.get(peer)) is None:
            return "not run" if (name, peer) in TOO_LARGE else "cannot"
        return f"{figure(theirs['cpu'] / ours['cpu'])}x ({figure(theirs['cpu'])} s, {theirs['megabytes']:.0f} MB)"

    row(f"`{name}`", figure(ours["cpu"]), figure(ours["wall"]), f"{ours['megabytes']:.0f}", *map(ratio, peers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}; by default all")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--party", help="modifiers, such as 10,4,8,6,12, in place of each workload's own")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    heading("workload", "CPU s", "wall s", "MB", *arguments.peers)
    for name in arguments.workloads or WORKLOADS:
        work = WORKLOADS[name]
        if arguments.party:
            party = [int(modifier) for modifier in arguments.party.split(",")][: len(work["party"])]
            work = work | {"party": party, "expected": dict.fromkeys(work["expected"])}
        compare(name, work, arguments.peers, arguments.runs)


if __name__ == "__main__":
    main()
