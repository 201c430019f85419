"""`serve`"""

import signal
from contextlib import closing

import click

from markov_skill.cli.options import only_one


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    multiple=True,
    callback=only_one,
    help="By default 8420, or any that is free.",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--seconds",
    type=click.IntRange(1),
    multiple=True,
    callback=only_one,
    help="The limit on one question's time; by default 120.",
)
@click.option("--limit", "limits", multiple=True, metavar="NAME=N", help="Raise a limit, as for solve. Repeatable.")
def serve(port: int | None, no_browser: bool, seconds: int | None, limits: tuple[str, ...]) -> None:
    """Open the web page. It is served to this computer only, and needs no network."""
    import threading
    import webbrowser

    from markov_skill.parsing.values import read_assignments, read_limits
    from markov_skill.web.server import LOOPBACK, application, listening
    from markov_skill.web.workers import MOST_SECONDS, Workers

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    bounds = read_limits(read_assignments(limits)), seconds or MOST_SECONDS
    with closing(Workers(*bounds)) as workers, closing(Workers(*bounds, brief=True)) as brief:
        server = listening(application(workers, brief), port)
        address = f"http://{LOOPBACK}:{server.port}/"
        click.echo(f"The page is at {address} until you press Ctrl-C.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()
