"""Measuring in a fresh process, so that nothing is cached from an earlier run."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def peak_megabytes() -> float:
    """Of this process; not a number where the system does not say."""
    if (status := Path("/proc/self/status")).exists():  # getrusage would count the parent's peak too
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    if os.name != "posix":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measured(module: str, *arguments: str, runs: int = 3) -> dict | None:
    """The JSON that the module prints, from the run of median CPU time. What takes over 5 s runs once."""
    results = []
    while len(results) < runs and not (results and results[0]["cpu"] > 5):
        command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
        output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
        if (result := json.loads(output.splitlines()[-1])) is None:
            return None
        results.append(result)
    return sorted(results, key=lambda result: result["cpu"])[len(results) // 2]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def figure(number: float) -> str:
    """To two significant digits, or whole."""
    return f"{number:.0f}" if number >= 10 else f"{number:#.2g}".rstrip(".")
