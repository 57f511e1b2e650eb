"""letout run"""

import sys
from typing import TYPE_CHECKING

from typer import Exit

from letout.cli import options

if TYPE_CHECKING:
    from letout.api.nightly import Night


def run(
    config: options.Config = options.CONFIG,
    site: options.Sites = None,
    out: options.Out = options.OUT,
    store: options.StorePath = options.STORE,
    as_of: options.AsOf = None,
) -> None:
    """Do the night's work: scrape, forecast, explain, plan and write the briefing."""
    from letout.flows.launch import run_flow

    tell_of(run_flow(config, store, out, site, as_of))


def tell_of(night: "Night") -> None:
    from letout.core.words import printable

    print(night.headline)
    for alert in night.alerts:
        print(f"- {printable(alert)}")
    print(f"The briefing is at {night.briefing}")
    for problem in night.problems:
        print(f"letout: {printable(problem)}", file=sys.stderr)
    if night.problems:
        raise Exit(options.PARTLY_DONE)
