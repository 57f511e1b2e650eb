"""A simulated city to try the nightly run on."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from letout.simulation.city import simulate_city
from letout.simulation.server import serving
from letout.store.outputs import only_run
from letout.store.root import Store


@dataclass(frozen=True)
class Demo:
    config: Path
    store: Path
    now: datetime


@contextmanager
def demo_city(out: str | Path = "out", store: str | Path = ".letout", seed: int = 0) -> Iterator[Demo]:
    """Write the city's settings and counts under `out`, and serve its calendars, posts and weather on loopback."""
    # A store of its own, so that nothing simulated mixes with real sites'.
    own = Store.open(Store.open(Path(store)).path / "demo")
    with only_run(own):
        # Its dates and its port change each time. What was read from its text still holds.
        for path in own.path.glob("catalogue.sqlite*"):
            path.unlink()
        for folder in ("weather", "web"):
            shutil.rmtree(own.path / folder, ignore_errors=True)
    city = simulate_city(seed, now=None)
    with serving(city) as url:
        yield Demo(city.write(Path(out, "simulated_city"), url), Path(store, "demo"), city.now)
