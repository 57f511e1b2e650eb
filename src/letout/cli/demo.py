import shlex
from typing import Annotated

from typer import Option

from letout.cli import options
from letout.cli.run import tell_of


def demo(
    out: options.Out = options.OUT,
    store: options.StorePath = options.STORE,
    seed: Annotated[int, Option("--seed", min=0, help="Another seed gives another city.")] = 0,
) -> None:
    """Run a night for a simulated city, whose calendars and posts are served on loopback."""
    from letout.api.demo import demo_city
    from letout.flows.launch import run_flow

    with demo_city(out, store, seed) as city:
        print(f"Scraping and forecasting a simulated city. Its settings are in {city.config}", flush=True)
        night = run_flow(city.config, city.store, out, as_of=city.now.isoformat())
    command = ["letout", "events", "-c", str(city.config), "--store", str(city.store), "--from", str(city.now.date())]
    print(f"To see what was scraped: {shlex.join(command)}")
    tell_of(night)
