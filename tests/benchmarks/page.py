"""Times the web page on both transports, and weighs the site: `python -m tests.benchmarks.page`. It needs npm."""

import gzip
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from markov_skill.web.site import write_site
from tests.benchmarks.measure import ROOT, figure, heading, row
from tests.web.serving import QuietFiles, browsing, hosting, profile, serving

RUNS = 3
JOBS = [
    ("solve", {"challenge": "5e"}),
    ("dc-for", {"challenge": "5e", "target": "75%"}),
    ("table", {"challenge": "classic"}),
    ("solve", {"challenge": "stalker0", "play": "optimal"}),
    ("solve", {"challenge": "fallcrest"}),
]
BARE_WORKER = """import { FIRST_WHEELS } from "./python/contents.js";
import createPyodideModule from "./python/pyodide.asm.mjs.js";
import { loadPyodide } from "./python/pyodide.mjs.js";
const numpy = new URL(`python/${FIRST_WHEELS[0]}`, import.meta.url).href;
const indexURL = new URL("python/", import.meta.url).href;
(await loadPyodide({ indexURL, createPyodideModule, packages: [numpy] })).pyimport("numpy");
postMessage("ready");"""
BARE_PAGE = (
    """<script>new Worker("bare.js", { type: "module" }).onmessage = () => (document.body.id = "win")</script><p>."""
)
ASK = """async ([question, body]) => {
    const { ask } = await import("./static/transport.js");
    const began = performance.now();
    const { error } = await ask(question, body);
    if (error) throw new Error(error);
    return performance.now() - began;
}"""


class TypedFiles(QuietFiles):
    """Bare Pyodide does not start unless the server names the type of WebAssembly."""

    guess_type = SimpleHTTPRequestHandler.guess_type


def first_answer(browser, address):
    """Milliseconds from a first visit to `#win`, and the files that were asked for."""
    with profile(browser, service_workers="block") as context:
        asked = set()
        context.on("request", lambda request: asked.add(request.url))
        (page := context.new_page()).goto(address)
        took = page.wait_for_function("() => document.getElementById('win') && performance.now()", timeout=0)
        return took.json_value(), asked


def answers(browser, address):
    """Each job's milliseconds. Every run has another bonus, so none is remembered, and the first pays for imports."""
    with profile(browser, service_workers="block") as context:
        (page := context.new_page()).goto(f"{address}#challenge=classic&view=scene")
        page.locator(".rule").first.wait_for(timeout=0)
        for question, body in JOBS:
            bodies = [body | {"settings": {"party_bonus": str(run)}} for run in range(RUNS + 1)]
            yield median([page.evaluate(ASK, [question, each]) for each in bodies][1:])


def main():
    with TemporaryDirectory() as scratch, browsing() as browser:
        write_site(folder := Path(scratch, "site"))
        (folder / "bare.js").write_text(BARE_WORKER)
        (folder / "bare.html").write_text(BARE_PAGE)
        with hosting(folder, TypedFiles) as site:
            runs = [(first_answer(browser, f"{site}bare.html"), first_answer(browser, site)) for _ in range(RUNS)]
            there = list(answers(browser, site))
        bare, ours = (median(took for took, _ in side) for side in zip(*runs, strict=True))
        names = [url.removeprefix(site) or "index.html" for url in runs[0][1][1] if url.startswith(site)]
        size = sum(len(gzip.compress((folder / name).read_bytes())) for name in names)
        heading("first answer, gzip MB", "first answer ms", "Pyodide with numpy ms", "ratio")
        row(*map(figure, (size / 1e6, ours, bare, ours / bare)))
        heading("question", "site ms", "served ms", "ratio")
        with serving(ROOT) as served:
            for (question, body), slow, quick in zip(JOBS, there, list(answers(browser, served)), strict=True):
                row(f"`{question} {' '.join(body.values())}`", *map(figure, (slow, quick, slow / quick)))


if __name__ == "__main__":
    main()
