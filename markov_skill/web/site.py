"""The page as static files that compute in the browser alone.

It is the served page, with the files of standalone/ laid over it, and Python beside it: Pyodide, wheels, this package.
"""

import base64
import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from markov_skill.errors import InputError
from markov_skill.output.markup import STYLE
from markov_skill.web import runtime
from markov_skill.web.manual import PACKAGE, manual

WEB = PACKAGE / "web"
CONTENTS = "markov-skill-site.json"
"""Lists the site's files. By it a folder is known to hold a site and nothing else."""
FIRST_MODULES = ("numpy", "tomlkit")
HEAD = """<meta http-equiv="Content-Security-Policy" content="default-src 'self' blob:; \
script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="referrer" content="same-origin">
<link rel="manifest" href="manifest.json">
<link rel="apple-touch-icon" href="static/icon-192.png">
"""

Fetch = Callable[[Path], Mapping[str, list[str]]]


def write_site(folder: Path, fetch: Fetch = runtime.fetch) -> dict[str, int]:
    """Writes the whole site or nothing, in a folder that is new, empty or an earlier site. Gives each file's size."""
    try:
        folder = folder.expanduser().resolve()
        _refuse_other_files(folder)
        with TemporaryDirectory(prefix=".markov-skill-", dir=_nearest(folder.parent)) as scratch:
            draft, earlier = Path(scratch, "new"), Path(scratch, "old")
            files = _site(Path(scratch, "python"), fetch)
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            _refuse_other_files(folder)
            folder.parent.mkdir(parents=True, exist_ok=True)
            try:
                if folder.exists():
                    folder.rename(earlier)
                draft.rename(folder)
            finally:
                if earlier.exists() and not folder.exists():
                    earlier.rename(folder)
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {(error.strerror or str(error)).lower()}. Choose another folder."
        ) from None
    return {name: len(content) for name, content in files.items()}


def _nearest(folder: Path) -> Path:
    """The folder, or the nearest above it that exists."""
    return next(each for each in (folder, *folder.parents) if each.exists())


def _refuse_other_files(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and was left as it is. Name a new folder.")
    if folder == Path.cwd().resolve():
        raise InputError(f"{folder} is the current folder, which cannot be replaced. Name a new folder in it.")
    try:
        own = {CONTENTS, *json.loads((folder / CONTENTS).read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        own = set()
    for path in folder.rglob("*"):
        if (path.is_symlink() or not path.is_dir()) and (name := path.relative_to(folder).as_posix()) not in own:
            raise InputError(f"{folder} holds other files, such as {name}, and was left as it is. Name a new folder.")


def _site(scratch: Path, fetch: Fetch) -> dict[str, bytes]:
    wheels = fetch(scratch)
    files = _files_in(WEB / "static", "static/") | _files_in(WEB / "standalone") | _files_in(scratch, "python/")
    for name in [name for name in files if name.endswith(".mjs")]:  # some servers have no type for those
        files[f"{name}.js"] = files.pop(name)
    files["index.html"] = files.pop("static/index.html").replace(b"<title>", f"{HEAD}<title>".encode(), 1)
    files["document.css"] = STYLE.encode()
    files["python/markov_skill.zip"] = _package()
    files |= {f"manual/{name}": content for name, content in manual().items()}

    first = [wheel for module in FIRST_MODULES for wheel in wheels[module]]
    counted = ("pyodide.asm.wasm", "python_stdlib.zip", "markov_skill.zip", *first)
    size = sum(len(files[f"python/{name}"]) for name in counted)
    files["python/contents.js"] = _constants(
        "export ", WHEELS=wheels, FIRST_WHEELS=first, FIRST_FILES=counted, FIRST_BYTES=size
    )

    worker = files.pop("service-worker.js")
    hashes = {name: _hash(content) for name, content in files.items()}
    version = _hash(json.dumps(hashes).encode() + worker)
    files["service-worker.js"] = _constants("", FILES=hashes, VERSION=version) + worker
    return files | {CONTENTS: json.dumps(sorted(files), indent=0).encode()}


def _files_in(folder: Path, prefix: str = "") -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _package() -> bytes:
    """This package's code and shipped files. The same sources give the same bytes, so that browsers keep their copy."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("library/**/*.toml")]):
            entry = zipfile.ZipInfo(path.relative_to(PACKAGE.parent).as_posix())
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _constants(prefix: str, **values: object) -> bytes:
    return "".join(f"{prefix}const {name} = {json.dumps(value)};\n" for name, value in values.items()).encode()


def _hash(content: bytes) -> str:
    """As a request's `integrity` takes it."""
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
