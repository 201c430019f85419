"""The site's first answer in Firefox. Playwright drives only its own build, so a frame reports what the page shows."""

import os
import subprocess
from queue import Queue
from urllib.parse import unquote

import pytest

from markov_skill.language.library import starter_for
from tests.web.pages import win
from tests.web.serving import FIREFOX, QuietFiles, hosting

WATCHER = b"""<!doctype html><iframe src="./" width="1200" height="800"></iframe><script>
const timer = setInterval(() => {
    const text = (selector) => frames[0].document.querySelector(selector)?.textContent;
    const shown = text(".error") ?? (text(".obstacle .best") && text("#win"));
    if (shown) clearInterval(timer), fetch(`shown/${encodeURIComponent(shown)}`);
}, 200);
</script>"""
NO_OTHER_HOSTS = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'


@pytest.mark.slow
@pytest.mark.pyodide
def test_the_first_answer(site, tmp_path):
    if FIREFOX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on the path")
    shown = Queue()

    class Watching(QuietFiles):
        def do_GET(self):
            if self.path.startswith("/shown/"):
                shown.put(unquote(self.path.removeprefix("/shown/")))
            if self.path != "/watcher":
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            return self.wfile.write(WATCHER)

    (tmp_path / "user.js").write_text(NO_OTHER_HOSTS)
    with hosting(site[1], Watching) as address:
        command = [FIREFOX, "--headless", "--no-remote", "--profile", tmp_path, f"{address}watcher"]
        with subprocess.Popen(command, env={**os.environ, "HOME": str(tmp_path)}) as firefox:
            try:
                assert shown.get(timeout=300) == win(starter_for("5e"))
            finally:
                firefox.terminate()
