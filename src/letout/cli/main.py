"""The `letout` command."""

import sys
from importlib import import_module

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


def application() -> typer.Typer:
    app = typer.Typer(
        help="How many people an event will put on the street, when, and why.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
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
