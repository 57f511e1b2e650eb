from typing import TYPE_CHECKING

from letout.cli import options
from letout.cli.failures import exit_if_problems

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
    exit_if_problems(night.problems)
