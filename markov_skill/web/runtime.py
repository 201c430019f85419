"""Fetches Python for the browser: Pyodide with npm, and the wheels that run on it with pip, all at pinned versions."""

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from markov_skill.errors import MarkovSkillError

PYODIDE, PYTHON, PLATFORM = "314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
RUNTIME_FILES = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"
WHEELS = {
    "numpy": {"numpy": "2.6.0"},
    "flint": {"python_flint": "0.9.0"},
    "sympy": {"sympy": "1.14.0", "mpmath": "1.3.0"},
    "networkx": {"networkx": "3.7"},
    "openpyxl": {"openpyxl": "3.1.5", "et_xmlfile": "2.0.0", "defusedxml": "0.7.1"},
    "defusedxml": {"defusedxml": "0.7.1"},
    "pypdf": {"pypdf": "7.5.0"},
    "tomlkit": {"tomlkit": "0.15.3"},
    "chardet": {"chardet": "7.8.0"},
}
"""By the name that is imported, the distributions that it needs. A first answer needs only numpy."""


def fetch(folder: Path, modules: Iterable[str] = WHEELS) -> dict[str, list[str]]:
    """Puts the runtime and these modules' wheels in the folder. Gives the file names of each module's wheels."""
    wanted = {module: WHEELS[module] for module in modules}
    pins = {f"{name}=={version}" for needs in wanted.values() for name, version in needs.items()}
    with TemporaryDirectory() as scratch:
        _run("npm, which comes with Node.js", scratch, shutil.which("npm") or "npm", "pack", f"pyodide@{PYODIDE}")
        options = "--no-deps", "--only-binary=:all:", f"--platform={PLATFORM}", f"--python-version={PYTHON}"
        _run("pip", scratch, sys.executable, "-m", "pip", "download", *options, *sorted(pins))
        folder.mkdir(parents=True, exist_ok=True)
        with tarfile.open(Path(scratch, f"pyodide-{PYODIDE}.tgz")) as package:
            for name in RUNTIME_FILES:
                content = package.extractfile(f"package/{name}")
                assert content
                (folder / name).write_bytes(content.read())
        wheels = {wheel.name.partition("-")[0]: wheel for wheel in Path(scratch).glob("*.whl")}
        for wheel in wheels.values():
            shutil.copy(wheel, folder)
    return {module: [wheels[name].name for name in needs] for module, needs in wanted.items()}


def _run(tool: str, folder: str, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise MarkovSkillError(f"Fetching Python for the browser needs {tool}. Install it, and try again.") from None
    except subprocess.CalledProcessError as error:
        cause = " ".join(error.stderr.split())[-300:]
        raise MarkovSkillError(f"Python for the browser could not be fetched with {tool}: {cause}") from None
