"""Times whole commands on an ordinary table's scene, as a user types them: `python -m tests.benchmarks.scenes`."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory, TemporaryFile

from tests.benchmarks.common import TABLE
from tests.benchmarks.measure import ROOT, figure, heading, row

COMMANDS = {
    "solve table.toml": "typically, 42.4%; at best, 72.9%",
    "solve table.toml --play typical": "Win 42.4%",
    "solve table.toml --play optimal": "Win 72.9%",
    "dc-for 75% table.toml": "typically, 84.7%; at best, 97.2%",
    "handout table.toml": "42.4%",
    "play table.toml": "Win 42.4% from here",
    "solve table-2014.toml --play optimal": "Win 97.8%",
}
"""Each with words that its answer must have."""


def costs(arguments: list[str], words: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run."""
    command = [sys.executable, "-m", "markov_skill", *arguments]
    with TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=TABLE.parent, stdin=subprocess.DEVNULL, stdout=output)
        usage = os.wait4(process.pid, 0)[2]
        output.seek(0)
        if words not in output.read():
            raise SystemExit(f"The answer to {' '.join(arguments)} lacks {words!r}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def median_costs(arguments: list[str], words: str) -> tuple[float, float]:
    return sorted(costs(arguments, words) for _ in range(3))[1]


def main() -> None:
    subprocess.run([sys.executable, "-m", "compileall", "-q", "markov_skill"], cwd=ROOT, check=True)  # as pip does
    with TemporaryDirectory() as folder:
        with open(smallest := os.path.join(folder, "unit.toml"), "w") as file:
            file.write('format = 1\nextends = "classic"\n')
        unit, _ = median_costs(["solve", smallest], "Win 7.4%")
    print(f"A unit, which is `solve` of a two-line file, takes {figure(unit)} s.\n")
    heading("command", "CPU s", "units", "MB")
    for command, words in COMMANDS.items():
        seconds, megabytes = median_costs(command.split(), words)
        row(f"`{command}`", figure(seconds), figure(seconds / unit), figure(megabytes))


if __name__ == "__main__":
    main()
