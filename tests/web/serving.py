"""The real server, a plain file server, and a real browser, for the tests and the benchmark."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
PATIENCE = int(os.environ.get("PAGE_PATIENCE", 120)) * 1000
"""In milliseconds, for each step of a test."""


@contextmanager
def serving(folder):
    """Runs the command in that folder, and gives its address."""
    command = [sys.executable, "-m", "markov_skill", "serve", "--port", "0", "--no-browser", "--seconds", "1200"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+/", server.stdout.readline())[0]
        finally:
            server.terminate()


class QuietFiles(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        """As an older nginx, which has no type for these."""
        return "application/octet-stream" if path.endswith((".mjs", ".wasm")) else super().guess_type(path)

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder, handler=QuietFiles):
    """Serves the folder's files as they are, and gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER)


def profile(browser, **options):
    """A new one, which has kept nothing."""
    context = browser.new_context(**options)
    context.set_default_timeout(PATIENCE)
    return context
