from contextlib import suppress

import click

from tocsin.cli.console import err
from tocsin.cli.setting_flags import pass_settings, secret_advice
from tocsin.settings import Settings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a token.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 finds a free one.",
)
@click.option(
    "--token",
    envvar="TOCSIN_TOKEN",
    help=f"The password of every request. {secret_advice('TOCSIN_TOKEN')}",
)
@pass_settings
def serve(settings: Settings, host: str, port: int, token: str | None) -> None:
    """Serve the live map, the JSON API and the Atom feeds.

    \b
    tocsin serve
    TOCSIN_TOKEN=a-long-random-secret tocsin serve --host 0.0.0.0
    """
    from tocsin.web.server import listening

    with listening(settings, host, port, token) as server, suppress(KeyboardInterrupt):
        err.print(f"Tocsin is at {server.url} (Ctrl-C stops it)")
        server.run()
