"""The `letout` command."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from letout.cli.failures import complain
from letout.core.errors import LetoutError

# Each is a module here with a function of the same name. They import the library inside it, so that --help is quick.
COMMANDS = (
    "demo",
    "init",
    "check",
    "run",
    "schedule",
    "scrape",
    "extract",
    "events",
    "count",
    "forecast",
    "backtest",
    "explain",
    "plan",
    "patterns",
    "infill",
    "benchmark",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"letout {version('letout')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def application() -> typer.Typer:
    app = typer.Typer(
        help="How many people an event will put on the street, when, and why.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f"letout.cli.{name}"), name))
    return app


def main() -> None:
    try:
        application()()
    except LetoutError as error:
        complain(error)
        sys.exit(error.exit_status)
    except OSError as error:
        complain(error)
        sys.exit(1)
